"""PCA Workbench in a clone: `python app.py` does what the installed `pca-workbench` does."""

from pca_workbench.command import main

if __name__ == "__main__":
    main()
