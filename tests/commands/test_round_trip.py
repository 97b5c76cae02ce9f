"""Whatever deferlab writes, it reads back the same, and nothing of the user's is
lost.
"""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from scipy.special import expit

from deferlab import InputError, find_cutoffs, load_cutoffs
from deferlab.files.keys import label_key
from deferlab.files.reading import read_table
from deferlab.files.table import MISSING
from deferlab.files.writing import SUFFIXES, write_list

AWKWARD = [
    *(
        "+ve",
        "-ve",
        "=1+1",
        "@risk",
        "'+ve",
        "- none",
        "2+",
        "+/-",
        "5%",
        "1,5",
        "1.10",
        "1.1",
    ),
    *(
        "007",
        "1e5",
        "12E4",
        "TRUE",
        "2027-01-02",
        "Łódź",
        'say "a"',
        "a;b",
        "a\tb",
        "a\nb",
        "a|b",
    ),
]
LEVELS = st.lists(
    st.sampled_from(AWKWARD) | st.text("+-=@'\",; .01aÉ", min_size=1, max_size=4),
    min_size=2,
    max_size=3,
    unique_by=label_key,
).filter(lambda levels: not set(map(label_key, levels)) & set(MISSING))
ID_FORMS = [
    "{}",
    "{:06}",
    "+{}",
    "-{}x",
    "={}",
    "1.{}",
    "{}%",
    "{:020}",
    "9{:018}",
    "{}E4",
    "é {}",
]


def patients(n, seed, levels=("a",), id_form="{}"):
    rng = np.random.default_rng(seed)
    died = rng.integers(2, size=n)
    columns = {
        "patient": [id_form.format(k) for k in 1000 * seed + np.arange(n)],
        "band": np.resize(levels, n),
        "risk": expit(rng.normal(size=n) + 2 * died - 1),
        "died": died,
    }
    return pd.DataFrame(columns)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(
    max_examples=6,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(levels=LEVELS, id_form=st.sampled_from(ID_FORMS), n_present=st.integers(1, 3))
@example(levels=["-", "+"], id_form="+{}", n_present=1)
@example(levels=["1.10", "1.1"], id_form="1.{}", n_present=1)
@example(levels=["+ve", "-ve", "5%"], id_form="={}", n_present=3)
def test_a_list_gives_monitor_and_evaluate_the_counts_of_its_patients(
    run, suffix, levels, id_form, n_present
):
    past = patients(300, 1, levels, id_form)
    past.to_csv("past.csv", index=False)
    new = patients(120, 2, levels[:n_present], id_form)
    new.to_csv("new.csv", index=False)
    new[["patient", "died"]].to_csv("outcomes.csv", index=False)
    run(
        "cutoffs past.csv --outcome died --probability risk --missed 0.4 --by band "
        "--out c.json"
    )
    assert (
        run(f"triage new.csv --probability risk --cutoffs c.json --out list{suffix}")[0]
        == 0
    )

    in_python = find_cutoffs(past["died"], past["risk"], missed=0.4, by=past["band"])
    is_missed = (in_python.decide(new["risk"], new["band"]) == "clear") & (
        new["died"] == 1
    )
    assert is_missed.any()
    reading = f"list{suffix} --cutoffs c.json --outcome died --out out"
    assert run(f"monitor {reading} --outcomes outcomes.csv --id patient")[0] == 0
    watched = pd.DataFrame(json.loads(Path("out/monitor.json").read_text())["levels"])
    assert watched[["counted", "watched"]].sum().tolist() == [
        is_missed.sum(),
        new["died"].sum(),
    ]
    assert (
        run(f"evaluate {reading} --probability risk --group patient --resamples 2")[0]
        == 0
    )
    decisions = pd.read_csv("out/decisions.csv").query(
        "method == 'cutoffs' and by.isna()"
    )
    assert decisions["missed"].item() == is_missed.sum()


def test_a_month_of_only_negative_results_keeps_its_dashes(run):
    signed = patients(300, 1).assign(died=lambda t: np.where(t["died"], "+", "-"))
    signed.to_csv("past.csv", index=False)
    run(
        "cutoffs past.csv --outcome died --probability risk --false-alarm 0.3 --out "
        "c.json"
    )
    patients(15, 2).assign(died="-").to_csv("new.csv", index=False)
    run("triage new.csv --probability risk --cutoffs c.json --out list.csv")
    printed = run("monitor list.csv --cutoffs c.json --outcome died --out out")[1]
    assert "0 of 15 outcomes are still blank" in printed


@pytest.mark.parametrize(
    ("encoding", "town", "named"),
    [
        ("cp1250", "Łódź", None),
        ("cp1252", "Århus", None),
        ("gbk", "北京", "gbk"),
        ("utf-8", "Łódź", None),
        ("utf-8-sig", "Łódź", None),
        ("utf-16", "Łódź", None),
        ("utf-16", "Łódź", "utf-16"),
    ],
)
def test_a_list_keeps_the_users_bytes(tmp_path, encoding, town, named):
    (tmp_path / "in.csv").write_bytes(f"town,p\n{town},0.2\n".encode(encoding))
    table = read_table(tmp_path / "in.csv", ["p"], 9, encoding=named)
    write_list(table, {"decision": ["clear"]}, tmp_path / "out.csv")
    expected = f"town,p,decision\n{town},0.2,clear\n".encode(encoding)
    assert (tmp_path / "out.csv").read_bytes() == expected


def test_text_that_excel_would_cut_is_refused(tmp_path):
    (tmp_path / "in.csv").write_text(f"letter,p\n{'x' * 32_768},0.2\n")
    with pytest.raises(InputError, match=r"more than 32,767 characters.*write CSV"):
        write_list(read_table(tmp_path / "in.csv", ["p"], 9), {}, tmp_path / "out.xlsx")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_list_with_other_content_is_kept_and_named(run, suffix):
    patients(20, 1).to_csv("new.csv", index=False)
    triage = f"triage new.csv --probability risk --tau 0.5 --out list{suffix} --rate"
    run(f"{triage} 0.3")
    assert "kept as" not in run(f"{triage} 0.3")[1]
    earlier = Path(f"list{suffix}").read_bytes()
    kept = re.search(r"is kept as (\S+)\.\n", run(f"{triage} 0.5")[1])[1]
    assert Path(kept).read_bytes() == earlier
    assert list(Path().glob(f"list*{suffix}")) == [Path(f"list{suffix}")]


def test_cutoffs_in_use_are_kept_with_their_patients(run):
    past = patients(300, 1)
    past.to_csv("past.csv", index=False)
    setting = "cutoffs past.csv --outcome died --probability risk --out c.json --missed"
    run(f"{setting} 0.1")
    earlier = load_cutoffs("c.json")
    assert "kept as" not in run(f"{setting} 0.1")[1]
    patients(300, 2).to_csv("past.csv", index=False)
    kept = re.search(r"is kept as (\S+)\.\n", run(f"{setting} 0.2")[1])[1]
    assert load_cutoffs(kept) == earlier
    assert earlier.provenance.rows.values

    earlier = load_cutoffs("c.json")
    with pytest.warns(UserWarning, match="is kept as") as caught:
        find_cutoffs(past["died"], past["risk"], missed=0.3).save("c.json")
    assert load_cutoffs(re.search(r"as (\S+)\.$", str(caught[0].message))[1]) == earlier


def test_a_quota_of_no_one_names_the_capacity(run):
    Path("p.csv").write_text("risk\n0.02\n0.05\n0.139\n0.141\n0.6\n0.9\n")
    assert (
        "use --capacity"
        in run("triage p.csv --probability risk --tau 0.14 --rate 0.3 --out l.csv")[1]
    )
