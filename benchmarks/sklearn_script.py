"""What people write instead of `pca-workbench run`: prints ten percentages of variance."""

import sys

import pandas as pd
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

pca = PCA(10, random_state=0)
pca.fit_transform(StandardScaler().fit_transform(pd.read_csv(sys.argv[1]).select_dtypes("number")))
print((100 * pca.explained_variance_ratio_).tolist())
