"""A table's block of measurements: which way it runs, and what stands beside it."""

import numpy as np
import pandas as pd
import pytest

from pca_analysis.reading import role_notices
from tests.analysis.reading.samples import as_csv, variables, with_role
from tests.analysis.reading.whole_tables import (
    COUNTS,
    RANDOM,
    RANKS,
    WIDE,
    measured,
)


def test_an_item_is_one_whatever_its_name(read):
    assert (
        len(
            with_role(read(as_csv([["Ska", "Dub", "Country", "Soul", "Funk"], *RANKS])), "variable")
        )
        == 5
    )


@pytest.mark.parametrize("name", ["{}", "wl_{}", "{} cm-1", "band {} mean"])
def test_numbers_beside_a_series_are_supplementary(read, name):
    rng = np.random.default_rng(8)
    series = pd.DataFrame(rng.normal(size=(12, 30))).rename(columns=name.format)
    dataset = read(pd.concat([WIDE[["Cu"]].reset_index(), series], axis=1).to_csv(index=False))
    assert with_role(dataset, "supplementary") == ["Cu"]


def test_sorting_by_a_count_changes_no_role_in_silence(read):
    rng = np.random.default_rng(8)
    frame = pd.DataFrame(rng.normal(size=(40, 4)), columns=list("pqrs"))
    frame["pets"] = np.repeat([0, 1, 2], [20, 13, 7])
    assert read(frame.to_csv(index=False)).roles["pets"] == "variable"
    (notice,) = role_notices(read(frame[["pets", *"pqrs"]].to_csv(index=False)))
    assert notice.level == "warning"


def test_hints_of_samples_in_columns_raise_one_question(read):
    content = (
        pd.DataFrame(COUNTS, columns=["oak 1", "oak 2", "elm 1", "elm 2"])
        .rename("v{}".format)
        .to_csv()
    )
    (question,) = read(content).notices
    assert (question.level, read(content).n_rows) == ("question", 4)
    assert read(content, **question.fixes[0].changes).n_rows == 30
    assert read(content, skip_columns=(3,)).n_rows == 3


@pytest.mark.parametrize(
    "own",
    [
        {"FID": RANDOM.permutation(900)[:12], "IID": RANDOM.permutation(900)[:12]},
        {"Progress": RANDOM.integers(50, 101, 12), "ResponseId": WIDE.index},
    ],
)
def test_a_program_s_bookkeeping_is_not_fitted(read, own):
    dataset = read(pd.concat([pd.DataFrame(own, WIDE.index), WIDE], axis=1).to_csv(index=False))
    assert (with_role(dataset, "variable"), with_role(dataset, "id")) == (
        list(WIDE),
        [list(own)[1]],
    )


def test_a_design_before_the_measurements_is_not_fitted(read):
    rng = np.random.default_rng(8)
    frame = pd.DataFrame(rng.normal(size=(40, 6)), columns=list("pqrstu"))
    design = pd.DataFrame({"bench": RANKS[:, 0], "tray": RANKS[:, 1], "age": RANKS[:, 2] + 20})
    dataset = read(pd.concat([design, frame], axis=1).to_csv(index=False))
    assert with_role(dataset, "supplementary") == ["bench", "tray"]


def test_a_taxon_named_like_a_class_is_counted_with_the_others(read):
    rng = np.random.default_rng(8)
    frame = pd.DataFrame(rng.poisson(0.7, (40, 26)), columns=list("abcdefghijklmnopqrstuvwxyz"))
    frame = frame.rename(columns={"m": "Aster type"})
    frame.insert(0, "depth", rng.uniform(0, 9, 40))
    assert with_role(read(frame.to_csv(index=False)), "variable") == list(frame)[1:]


def test_one_quantity_of_several_is_analysed(read):
    frame = pd.DataFrame(np.hstack([COUNTS % 7, COUNTS])).rename("ENSG000001{:05}".format)
    frame.columns = [f"{kind} {it}" for kind in ("Spectra", "Area") for it in "pqrs"]
    np.testing.assert_array_equal(variables(read(frame.to_csv())), COUNTS.T)


def test_sparse_counts_of_numbered_taxa(read):
    rng = np.random.default_rng(8)
    counts = rng.poisson(rng.lognormal(-2, 2, (600, 1)), (600, 40))
    names = [f"{site}_{at}" for site in ("gut", "skin") for at in range(20)]
    assert read(pd.DataFrame(counts, range(5, 1805, 3), names).to_csv()).n_rows == 40


def test_batteries_of_items_beside_coded_background(read):
    rng = np.random.default_rng(8)
    items = {
        f"{name}_{at}": rng.integers(1, top, 40)
        for name, top in [("A", 5), ("B", 8)]
        for at in range(5)
    }
    background = {name: rng.integers(1, top, 40) for name, top in [("job", 7), ("home", 4)]}
    assert with_role(read(pd.DataFrame(background | items).to_csv()), "variable") == list(items)


def test_dates_written_day_first_as_numbers(read):
    days = pd.date_range("2021-01-10", periods=40).strftime("%d%m%y").astype(int)
    assert (
        read(pd.DataFrame(RANKS + 0.5, pd.Index(days, name="when"), list("pqrst")).to_csv()).roles[
            "when"
        ]
        == "id"
    )


def test_maturities_in_two_units_are_one_series(read):
    rng = np.random.default_rng(8)
    names = ["1M", "6M", *(f"{at}Y" for at in range(1, 12))]
    assert with_role(read(as_csv([names, *rng.normal(size=(20, 13))])), "variable") == names


def test_a_last_column_of_codes_is_set_aside_or_named(read):
    rng = np.random.default_rng(8)
    frame = pd.DataFrame(rng.normal(size=(40, 6)), columns=list("pqrstu"))
    assert read(frame.assign(died=RANKS[:, 0] % 2).to_csv(index=False)).roles["died"] != "variable"
    dataset = read(frame.assign(mark=RANKS[:, 0]).to_csv(index=False))
    assert role_notices(dataset)[0].fixes[0].changes == {"+roles": [["mark", "group"]]}
    assert role_notices(dataset, {"mark"}) == ()


def test_a_day_beside_a_month_is_part_of_a_date(read):
    rng = np.random.default_rng(8)
    frame = WIDE.assign(month=[5, 6] * 6, day=rng.integers(1, 29, 12))
    assert with_role(read(frame.to_csv()), "variable") == list(WIDE)


def test_ranks_weeks_and_the_codes_of_labels_are_no_measurements(read):
    block, kinds = measured(), np.arange(60) * 7 % 15
    before = {"spp": 100 + 37 * kinds, "taxon": [f"kind {it}" for it in kinds]}
    after = {
        "Year": 2001 + kinds % 3,
        "Week": 1 + kinds,
        "overall rank": block["a_level"].rank(method="first"),
    }
    dataset = read(
        pd.concat([pd.DataFrame(before), block.assign(**after)], axis=1).to_csv(index=False)
    )
    np.testing.assert_array_equal(variables(dataset), block)


def test_a_table_of_ranks_is_fitted(read):
    ranks = measured(columns=4).rank(method="first").add_suffix(" rank")
    np.testing.assert_array_equal(variables(read(ranks.to_csv(index=False))), ranks)


def test_a_number_among_the_labels_is_fitted_and_named(read):
    frame = measured().assign(unit=["upper", "lower"] * 30, depth=np.linspace(3.5, 9, 60) ** 2 % 7)
    (notice,) = role_notices(read(frame.to_csv(index=False)))
    assert notice.fixes[0].changes == {"+roles": [["depth", "supplementary"]]}


@pytest.mark.parametrize(
    "names",
    [
        "taxon length width height depth",
        "specimen Length1 Length2 Length3 Width1 Width2 Width3",
        "oil C14:0 C16:0 C16:1 C18:0 C18:1 C18:2 C18:3 C20:0 C20:4 C22:5 EPA DHA",
    ],
)
def test_an_ordinary_table_keeps_its_rows_and_variables_whatever_their_names(read, names):
    label, *columns = names.split()
    sizes = np.random.default_rng(4).lognormal(0, 0.5, (60, 1))
    frame = (measured(columns=len(columns)) / 4 + 8).mul(sizes).round(2).set_axis(columns, axis=1)
    text = frame.rename("kind {}x".format).rename_axis(label).to_csv()
    np.testing.assert_array_equal(variables(read(text)), frame)


def test_a_category_spread_over_columns_of_zeros_and_ones_is_not_fitted(read):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=["a", "b", "c"])
    levels = pd.get_dummies(np.arange(60) % 4, prefix="term", dtype=int)
    assert with_role(read(frame.join(levels).to_csv(index=False)), "variable") == ["a", "b", "c"]
    levels.iloc[::3, 1] = 1  # such as species, several of which can share a site
    assert len(with_role(read(frame.join(levels).to_csv(index=False)), "variable")) == 7


def test_a_yes_or_no_after_small_counts_is_pointed_out(read):
    frame = pd.DataFrame(np.random.default_rng(0).poisson(2, (90, 5)), columns=list("abcde"))
    dataset = read(frame.assign(left=np.arange(90) % 5 // 4).to_csv(index=False))
    assert "may be class codes: left." in role_notices(dataset)[0].text


def test_text_that_is_filled_out_with_nuls_is_read(read):
    rows = [
        [it, it**2 + 0.5, ("wild", "mutant")[it % 2].ljust(16, "\0")] for it in (3, 8, 4, 1, 6, 9)
    ]
    dataset = read(as_csv([["a", "b", "line"], *rows], "\t"))
    assert list(dataset.text["line"].categories) == ["mutant", "wild"]


@pytest.mark.parametrize(
    ("name", "first", "is_fitted"),
    [
        ("tree", lambda random: random.permutation(150)[:100] + 200, False),
        ("height", lambda random: random.integers(150, 200, 100), True),
        ("income", lambda random: random.permutation(90_000)[:100], True),
        ("plantid", lambda random: random.permutation(90_000)[:100], False),
        ("lipid", lambda random: random.permutation(90_000)[:100], True),
        ("picked", lambda random: 20210900 + random.integers(1, 31, 100), False),
        ("time", lambda random: np.cumsum(np.arange(100) % 9 > 0) / 100, False),
    ],
)
def test_a_first_column_that_may_label_the_rows(read, name, first, is_fitted):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(100, 4)), columns=list("abcd"))
    frame.insert(0, name, first(random))
    assert (name in with_role(read(frame.to_csv(index=False)), "variable")) == is_fitted


def test_rows_with_a_mass_and_a_retention_time_are_features(read):
    random = np.random.default_rng(0)
    runs = [f"{it}-x" for it in "abcdefghijklmnopqrstuvwx"]
    frame = pd.DataFrame(random.lognormal(size=(60, 26)), columns=["m/z", "RT (min)", *runs])
    frame = frame.assign(ion=["M+H", "M+Na"] * 30, match=random.random(60))
    frame.insert(0, "compound", [f"f{it}" for it in range(60)])
    assert variables(read(frame.to_csv(index=False))).shape == (24, 60)
