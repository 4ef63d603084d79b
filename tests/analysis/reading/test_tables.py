"""The table as a whole: its block, long tables, worded answers and known exports."""

import numpy as np
import pandas as pd
import pytest

from pca_analysis.reading import role_notices
from pca_core.errors import InputError
from tests.analysis.reading.samples import B, as_csv, said, samples, variables, with_role

RANDOM = np.random.default_rng(8)
WIDE = (
    pd.DataFrame(RANDOM.normal(10, 2, (12, 4)).round(2), columns=["Cu", "Zn", "Pb", "Ni"])
    .rename("s{}".format)
    .rename_axis("site")
)
LONG = WIDE.reset_index().melt("site", var_name="analyte")
COUNTS = (RANDOM.lognormal(5, 1.5, (30, 1)) * RANDOM.lognormal(0, 0.2, (30, 4))).round()
RANKS = RANDOM.integers(1, 6, (40, 5))
AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def test_a_long_table_is_pivoted_and_keeps_what_describes_its_samples(read):
    long = LONG.assign(bank=np.tile(["north", "south"], 24), unit=np.repeat(list("gkgk"), 12))
    dataset = read(long.to_csv(index=False))
    np.testing.assert_array_equal(variables(dataset), WIDE)
    assert (with_role(dataset, "id"), with_role(dataset, "group")) == (["site"], ["bank"])
    assert read(long.to_csv(index=False), **dataset.notices[1].fixes[0].changes).n_rows == 48


def test_repeats_are_averaged_and_absent_pairs_are_missing(read):
    long = pd.concat([LONG[1:], LONG[1:2].assign(value=LONG.value[1] + 2)])
    dataset = read(long.to_csv(index=False), long=("site", "analyte", "value"))
    assert (dataset.numbers[0, 0], "averaged" in said(dataset)) == (
        pytest.approx(WIDE.Cu["s1"] + 1),
        True,
    )
    assert np.isnan(dataset.numbers[-1, 0])


def test_a_sample_may_take_two_columns_to_name(read):
    long = pd.concat([LONG.assign(year=year, value=LONG.value + year) for year in (2001, 2002)])
    dataset = read(long.to_csv(index=False))
    np.testing.assert_allclose(variables(dataset), np.vstack([WIDE + 2001, WIDE + 2002]))
    assert dataset.text["site year"][12] == "s0 2002"


@pytest.mark.parametrize(
    ("long", "words"),
    [(("id", "a"), "three"), (("id", "a", "z"), "no column 'z'"), (("a", "b", "id"), "holds text")],
)
def test_a_pivot_that_cannot_be_made(read, long, words):
    with pytest.raises(InputError, match=words):
        read(B, long=long)


@pytest.mark.parametrize(
    "scale",
    [
        AGREEMENT,
        ["Never", "Rarely", "Sometimes", "Often", "Always"],
        [
            "Very dissatisfied",
            "Dissatisfied",
            "Neither satisfied nor dissatisfied",
            "Satisfied",
            "Very satisfied",
        ],
        [
            "Not at all important",
            "Slightly important",
            "Moderately important",
            "Very important",
            "Extremely important",
        ],
        ["Poor", "Fair", "Good", "Very good", "Excellent"],
        ["1 = Very unlikely", "2", "3", "4", "5 = Very likely"],
        ["none (1)", "few (2)", "half (3)", "most (4)", "all (5)"],
    ],
)
def test_worded_answers_become_their_ranks(read, scale):
    frame = pd.DataFrame(np.array(scale)[RANKS - 1], columns=list("pqrst"))
    dataset = read(frame.assign(age=RANDOM.integers(18, 80, 40)).to_csv(index=False))
    np.testing.assert_array_equal(variables(dataset), RANKS)
    assert dataset.notices[0].fixes


def test_an_answer_that_nobody_gave_to_one_item_keeps_its_rank(read):
    ranks = RANKS.astype(float)
    ranks[ranks[:, 0] == 2, 0], ranks[3, 1] = 1, np.nan
    words = np.array([*AGREEMENT, "Don't know"])[np.nan_to_num(ranks).astype(int) - 1]
    np.testing.assert_array_equal(variables(read(as_csv([list("pqrst"), *words]))), ranks)


def test_yes_and_no_are_fitted_only_where_they_are_the_table(read):
    words = pd.DataFrame(np.where(RANKS > 2, "Yes", "No"), columns=list("pqrst"))
    np.testing.assert_array_equal(variables(read(words.to_csv(index=False))), 1 + (RANKS > 2))
    beside = WIDE.assign(smoker=words.p[:12].to_numpy(), insured=words.q[:12].to_numpy())
    assert with_role(read(beside.to_csv()), "group") == ["smoker", "insured"]


def test_an_item_is_one_whatever_its_name(read):
    assert (
        len(
            with_role(read(as_csv([["Ska", "Dub", "Country", "Soul", "Funk"], *RANKS])), "variable")
        )
        == 5
    )


@pytest.mark.parametrize("name", ["{}", "wl_{}", "{} cm-1", "band {} mean"])
def test_numbers_beside_a_series_are_supplementary(read, name):
    series = pd.DataFrame(RANDOM.normal(size=(12, 30))).rename(columns=name.format)
    dataset = read(pd.concat([WIDE[["Cu"]].reset_index(), series], axis=1).to_csv(index=False))
    assert with_role(dataset, "supplementary") == ["Cu"]


def test_sorting_by_a_count_changes_no_role_in_silence(read):
    frame = pd.DataFrame(RANDOM.normal(size=(40, 4)), columns=list("pqrs"))
    frame["pets"] = np.repeat([0, 1, 2], [20, 13, 7])
    assert read(frame.to_csv(index=False)).roles["pets"] == "variable"
    (notice,) = role_notices(read(frame[["pets", *"pqrs"]].to_csv(index=False)))
    assert notice.level == "warning"


@pytest.mark.parametrize(
    ("header", "row", "extra"),
    [
        (
            "Protein IDs,Razor peptides,Intensity a,Intensity b,{}",
            "P{0},{0},1{0},2{0},{1}",
            "REV__9,1,1,1,5,6,7,8\n",
        ),
        ("row ID,row m/z,row retention time,{}", "{0},10{0}.5,1.{0},{1}", ""),
        ("name,mzmed,rtmed,npeaks,{}", "M{0}T3,10{0}.5,1.{0},4,{1}", ""),
        ("Geneid,Chr,Start,End,Strand,Length,{}", "g{0},chr1,{0}00,{0}90,+,90,{1}", ""),
        (",{}", "g{0},{1}", "__no_feature,9,9,9,9\n__ambiguous,8,7,8,7\n"),
        ("#OTU ID,{},taxonomy", "x{0},{1},k__Bacteria", ""),
        (",{},padj", "ENSG000001{0:05},{1},0.{0}", ""),
        ("Country Name,Indicator Name,{}", "Oz,Measure {0},{1}", ""),
    ],
)
def test_features_in_rows_with_their_annotation(read, header, row, extra):
    form = "LFQ intensity {}" if "Protein" in header else "{}"
    lines = [row.format(at, ",".join(map(str, cells))) for at, cells in enumerate(COUNTS, 1)]
    dataset = read("\n".join([header.format(",".join(map(form.format, "pqrs"))), *lines, extra]))
    np.testing.assert_array_equal(variables(dataset), COUNTS.T)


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


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.5M", "820.25K", "2.1B", "3.0M"], [1.5e6, 820250, 2.1e9, 3e6]),
        (["1.5 p", "2.5", ": c", "4.5"], [1.5, 2.5, np.nan, 4.5]),
        (["80%", "0.12", "45%", "0.5"], [0.8, 0.12, 0.45, 0.5]),
        (["2.5E 001", "1.0E 002", "3.0E-001", "4.0E 000"], [25, 100, 0.3, 4]),
        (["1.2", "-", "0.1", "2.0"], [1.2, 0, 0.1, 2]),
    ],
)
def test_a_notation_of_whole_columns(read, cells, values):
    dataset = read("id,x,y\n" + as_csv(zip("pqrs", cells, cells[::-1], strict=True)))
    np.testing.assert_allclose(dataset.numbers, np.transpose([values, values[::-1]]))


def test_mixed_currencies_are_named(read):
    assert "price mixes $ and €" in said(read("x,price\n1,$3\n5,€4\n2,$8\n"))


def test_a_column_of_mostly_one_word_is_not_lost_in_silence(read):
    content = WIDE.assign(Cu=["trace"] * 8 + [1.5, 2.5, 3.1, 0.4]).to_csv()
    (notice,) = read(content).notices
    types = tuple(map(tuple, notice.fixes[0].changes["+column_types"]))
    assert read(content, column_types=types).numbers[8, 0] == 1.5


def test_long_numbers_throughout_are_no_ids(read):
    assert len(read((WIDE * 1e15 + 1e16).astype("int64").to_csv(index=False)).numeric) == 4


def test_wells_are_no_powers_of_ten(read):
    wells = ["1E3", "1E5", "2D2", "3E1"]
    assert list(read(WIDE[:4].set_axis(wells).rename_axis("well").to_csv()).text["well"]) == wells


def test_an_early_failed_sample_costs_no_other(read):
    assert read(B.replace("s3,5,4,7", "s3,lost,lost,lost")).n_rows == 6


def test_a_row_of_codes_under_the_names(read, table_b):
    np.testing.assert_array_equal(read(B.replace("s1", "Method:,5,2,2\ns1")).numbers, table_b)


def test_a_sample_near_the_mean_in_some_columns_stays(read):
    assert len(samples(read(WIDE.to_csv() + as_csv([("Media", *WIDE.mean()[:2], 1, 30)])))) == 13


def test_pandas_columns_of_two_levels(read):
    names = pd.MultiIndex.from_product([["Close", "Open"], ["A", "B"]], names=["Price", "Ticker"])
    dataset = read(WIDE.set_axis(names, axis=1).rename_axis("Date").to_csv())
    assert dataset.columns == ("Date", "Close A", "Close B", "Open A", "Open B")


def test_codes_typed_without_a_space(read):
    dataset = read("x,y\n1,-888\n-999,2\n3,5\n", missing_codes=("-999,-888",))
    assert np.isnan(dataset.numbers).sum() == 2


def test_a_design_before_the_measurements_is_not_fitted(read):
    frame = pd.DataFrame(RANDOM.normal(size=(40, 6)), columns=list("pqrstu"))
    design = pd.DataFrame({"bench": RANKS[:, 0], "tray": RANKS[:, 1], "age": RANKS[:, 2] + 20})
    dataset = read(pd.concat([design, frame], axis=1).to_csv(index=False))
    assert with_role(dataset, "supplementary") == ["bench", "tray"]


def test_a_taxon_named_like_a_class_is_counted_with_the_others(read):
    frame = pd.DataFrame(RANDOM.poisson(0.7, (40, 26)), columns=list("abcdefghijklmnopqrstuvwxyz"))
    frame = frame.rename(columns={"m": "Aster type"})
    frame.insert(0, "depth", RANDOM.uniform(0, 9, 40))
    assert with_role(read(frame.to_csv(index=False)), "variable") == list(frame)[1:]


def test_landmarks_are_refused_by_name(read):
    with pytest.raises(InputError, match="TPS"):
        read("LM=2\n1 2\n3 4\nID=a\nLM=2\n2 2\n3 5\nID=b\n")


def test_one_quantity_of_several_is_analysed(read):
    frame = pd.DataFrame(np.hstack([COUNTS % 7, COUNTS])).rename("ENSG000001{:05}".format)
    frame.columns = [f"{kind} {it}" for kind in ("Spectra", "Area") for it in "pqrs"]
    np.testing.assert_array_equal(variables(read(frame.to_csv())), COUNTS.T)


def test_sparse_counts_of_numbered_taxa(read):
    counts = RANDOM.poisson(RANDOM.lognormal(-2, 2, (600, 1)), (600, 40))
    names = [f"{site}_{at}" for site in ("gut", "skin") for at in range(20)]
    assert read(pd.DataFrame(counts, range(5, 1805, 3), names).to_csv()).n_rows == 40


def test_batteries_of_items_beside_coded_background(read):
    items = {
        f"{name}_{at}": RANDOM.integers(1, top, 40)
        for name, top in [("A", 5), ("B", 8)]
        for at in range(5)
    }
    background = {name: RANDOM.integers(1, top, 40) for name, top in [("job", 7), ("home", 4)]}
    assert with_role(read(pd.DataFrame(background | items).to_csv()), "variable") == list(items)


def test_dates_written_day_first_as_numbers(read):
    days = pd.date_range("2021-01-10", periods=40).strftime("%d%m%y").astype(int)
    assert (
        read(pd.DataFrame(RANKS + 0.5, pd.Index(days, name="when"), list("pqrst")).to_csv()).roles[
            "when"
        ]
        == "id"
    )


def test_a_quote_as_r_escapes_it(read):
    dataset = read('"pipe" "x" "y"\n"5\\" wide one" 1 2\n"thin" 4 3\n"flat" 2 7\n')
    assert (dataset.text["pipe"][0], list(dataset.numbers[0])) == ('5" wide one', [1, 2])


def test_maturities_in_two_units_are_one_series(read):
    names = ["1M", "6M", *(f"{at}Y" for at in range(1, 12))]
    assert with_role(read(as_csv([names, *RANDOM.normal(size=(20, 13))])), "variable") == names


def test_two_spellings_of_one_variable_are_named_and_can_be_merged(read):
    content = LONG.to_csv(index=False).replace("s3,Cu", "s3,CU")
    (warning,) = [it for it in read(content).notices if it.level == "warning"]
    merged = read(content, relabel=tuple(map(tuple, warning.fixes[0].changes["+relabel"])))
    np.testing.assert_array_equal(merged.numbers, WIDE)


def test_a_slip_among_answers_costs_only_its_cell(read):
    words = np.array(AGREEMENT, object)[RANKS - 1]
    words[4, 2] = "Agere"
    dataset = read(as_csv([list("pqrst"), *words]))
    np.testing.assert_array_equal(variables(dataset), np.where(words == "Agere", np.nan, RANKS))
    assert "'Agere'" in said(dataset)


def test_a_last_column_of_codes_is_set_aside_or_named(read):
    frame = pd.DataFrame(RANDOM.normal(size=(40, 6)), columns=list("pqrstu"))
    assert read(frame.assign(died=RANKS[:, 0] % 2).to_csv(index=False)).roles["died"] != "variable"
    dataset = read(frame.assign(mark=RANKS[:, 0]).to_csv(index=False))
    assert role_notices(dataset)[0].fixes[0].changes == {"+roles": [["mark", "group"]]}
    assert role_notices(dataset, {"mark"}) == ()


def test_a_day_beside_a_month_is_part_of_a_date(read):
    frame = WIDE.assign(month=[5, 6] * 6, day=RANDOM.integers(1, 29, 12))
    assert with_role(read(frame.to_csv()), "variable") == list(WIDE)


def measured(rows=60, columns=12):
    values = np.random.default_rng(3).normal(10, 2, (rows, columns)).round(2)
    return pd.DataFrame(
        values, columns=[f"{letter}_level" for letter in "abcdefghijklmnop"[:columns]]
    )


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


def test_a_table_ends_at_a_title_with_other_names_under_it(read):
    text = WIDE.to_csv() + "END\nMethods\nsite,limit,batch\ns0,0.1,4\ns1,0.2,5\n"
    np.testing.assert_array_equal(variables(read(text)), WIDE)


def test_genotypes_in_the_genepop_layout_are_refused(read):
    with pytest.raises(InputError, match="Genepop"):
        read("Voles\nloc1\nloc2\nPOP\n" + "v1 , 0102 0303\nv2 , 0101 0304\n" * 3)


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


def test_several_measurements_of_each_species_at_each_site_are_not_pivoted(read):
    block = measured(columns=3).set_axis(["height", "leaf_area", "seed_mass"], axis=1)
    frame = block.assign(site=np.repeat(list("pqrstuvwxy"), 6), species=list("ABCDEF") * 10)
    np.testing.assert_array_equal(variables(read(frame.to_csv(index=False))), block)


def test_treatments_of_low_and_high_make_no_questionnaire(read):
    levels, block = (
        ["Low", "Medium", "High"],
        measured(columns=3).assign(leaves=np.arange(60) % 7, buds=np.arange(60) % 5),
    )
    frame = block.assign(light=levels * 20, water=np.repeat(levels, 20))
    np.testing.assert_array_equal(variables(read(frame.to_csv(index=False))), block)


def test_an_answer_that_nobody_gave_keeps_its_place_on_seven_points(read):
    scale = np.array(
        [*AGREEMENT[:2], "Somewhat disagree", "Neutral", "Somewhat agree", *AGREEMENT[3:]]
    )
    ranks = np.arange(42)[:, None] * [1, 2, 3, 4] % 7
    ranks[:, 3] = ranks[:, 3].clip(2)
    text = pd.DataFrame(scale[ranks], columns=list("abcd")).to_csv(index=False)
    np.testing.assert_array_equal(variables(read(text)), ranks + 1)


def test_a_pivot_never_mixes_units(read):
    long = LONG.assign(unit=["ug/L"] * 3 + ["mg/L"] * 45)
    assert read(long.to_csv(index=False)).numeric[:2] == ("Cu (ug/L)", "Cu (mg/L)")


def test_what_a_list_of_counts_leaves_out_is_zero(read):
    counts = (WIDE.round() % 5).astype(int).assign(Cu=range(1, 13))
    long = counts.reset_index().melt("site", var_name="species", value_name="count")
    dataset = read(long[long["count"] > 0].to_csv(index=False))
    found = pd.DataFrame(variables(dataset), list(dataset.text["site"]), dataset.numeric)
    np.testing.assert_array_equal(found.loc[counts.index, counts.columns], counts)
