"""Table B as text, and ways to look at a Dataset."""

import numpy as np

B = "id,a,b,c\ns1,2,1,9\ns2,4,5,3\ns3,5,4,7\ns4,7,6,2\ns5,8,9,6\ns6,10,8,4\n"
HEADER, BODY = B.split("\n", 1)
B_TRANSPOSED = "id,s1,s2,s3,s4,s5,s6\na,2,4,5,7,8,10\nb,1,5,4,6,9,8\nc,9,3,7,2,6,4\n"


def as_csv(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def with_role(dataset, role):
    return [name for name, its_role in dataset.roles.items() if its_role == role]


def variables(dataset):
    return dataset.numbers[:, [dataset.position[name] for name in with_role(dataset, "variable")]]


def samples(dataset):
    """The numbers, without the rows that are excluded as summaries."""
    return np.delete(dataset.numbers, dataset.summary_rows, axis=0)


def eigenvalues(numbers):
    complete = numbers[~np.isnan(numbers).any(axis=1)]
    varying = complete[:, np.ptp(complete, axis=0) > 0]
    scaled = (varying - varying.mean(axis=0)) / varying.std(axis=0)
    return np.linalg.svd(scaled, compute_uv=False) ** 2 / len(scaled)


def said(dataset):
    return " ".join(notice.text for notice in dataset.notices)


def assert_same(one, other):
    np.testing.assert_array_equal(one.numbers, other.numbers)
    assert (one.columns, one.understood) == (other.columns, other.understood)
    assert list(one.roles.items()) == list(other.roles.items())
    assert all(column.equals(other.text[name]) for name, column in one.text.items())
