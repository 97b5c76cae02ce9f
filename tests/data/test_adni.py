"""On made-up tables of ADNI's shape: no real ADNI data is at hand."""

import numpy as np
import pytest

from deferlab import InputError
from deferlab.config.cohort import Cohort
from deferlab.data.cohorts import build_cohort

VISITS = {
    "converts": "bl:2 m12:2 m24:3",
    "converts_at_36": "sc:2 m36:3",
    "stable": "sc:2 bl:2 m12:2 m36:2",
    "stable_then_late": "bl:2 m36:2 m48:3",
    "stable_over_a_gap": "bl:2 m24:2 m48:2",
    "changes_in_a_gap": "bl:2 m24:2 m48:3",
    "reverts": "bl:2 m12:1 m36:2",
    "lost_at_33": "bl:2 m33:2 v11:2",
    "normal": "sc:2 bl:1 m36:3",
    "joins_late": "m12:2 m36:3",
}


@pytest.fixture
def files(tmp_path):
    dxsum = ["PTID,VISCODE,VISCODE2,DIAGNOSIS"]
    export = [
        "subject_id,visit,entry_age,MMSCORE,CDRSB,FAQTOTAL,MOCA,NPISCORE,GENOTYPE"
    ]
    adas = ["PTID,VISCODE,TOTAL13"]
    ptdemog = ["PTID,PTGENDER,PTEDUCAT"]
    for k, (subject, visits) in enumerate(VISITS.items()):
        dxsum += [f"{subject},v0,{visit.replace(':', ',')}" for visit in visits.split()]
        mmse = "" if subject == "stable" else 20 + k
        export += [
            f"{subject},m12,99,1,9,9,9,9,4/4",
            f"{subject},sc,70,{mmse},1,,,1,",
            f"{subject},bl,,,2,3,,1,{'4/4' if k == 0 else '3/4'}",
        ]
        adas += [f"{subject},m12,50", f"{subject},bl,{10 + k % 3}"]
        ptdemog += [f"{subject},{1 + k % 2},{-4 if k == 0 else 16}"]
    tables = {"dxsum": dxsum, "export": export, "adas": adas, "ptdemog": ptdemog}
    for name, lines in tables.items():
        (tmp_path / f"{name}.csv").write_text("\n".join(lines))
    return {name: str(tmp_path / f"{name}.csv") for name in tables}


def labels(dataset):
    return dict(zip(dataset.features.index.str.lower(), dataset.label, strict=True))


def test_who_is_in_the_cohort_and_why_the_rest_are_not(files):
    dataset = build_cohort(Cohort(name="AD", adni=files))
    assert labels(dataset) == {
        **dict.fromkeys(["converts", "converts_at_36"], 1),
        **dict.fromkeys(["stable", "stable_then_late", "stable_over_a_gap"], 0),
    }
    assert {note for note in dataset.notes if note.startswith("Excluded")} == {
        "Excluded, diagnosis at month 36 unknown: 1.",
        "Excluded, followed for less than 36 months: 1.",
        "Excluded, no diagnosis at month 0: 1.",
        "Excluded, not MCI at month 0: 1.",
        "Excluded, reverted to normal: 1.",
    }
    assert any(
        "other visit codes were not used: v11 (1)" in note for note in dataset.notes
    )


def test_the_authors_looser_rules_are_settings(files):
    settings = {"follow_up": 33, "keep_reverters": True}
    found = labels(build_cohort(Cohort(name="AD", adni=files | settings)))
    assert (found["lost_at_33"], found["reverts"], len(found)) == (0, 0, 7)


def test_features_come_from_the_subjects_own_month_0(files):
    dataset = build_cohort(Cohort(name="AD", adni=files))
    first = dataset.features.loc["CONVERTS"]
    assert first[["Age (years)", "MMSE", "CDR-SB", "ADAS-Cog 13"]].tolist() == [
        70,
        20,
        2,
        10,
    ]
    assert first[["APOE4 count", "Gender"]].tolist() == ["2", "male"]
    assert np.isnan(first["Education (years)"])
    assert np.isnan(dataset.features.loc["STABLE", "MMSE"])
    assert "Dropped as more than half missing: MoCA." in dataset.notes


def test_a_genotype_that_excel_turned_into_a_date_is_refused(files, tmp_path):
    export = tmp_path / "export.csv"
    export.write_text(export.read_text().replace("3/4", "03-Apr", 1))
    with pytest.raises(InputError, match="row 7, column 'GENOTYPE': '03-Apr'"):
        build_cohort(Cohort(name="AD", adni=files))


def test_a_diagnosis_of_10_is_missing_and_counted(files, tmp_path):
    dxsum = tmp_path / "dxsum.csv"
    dxsum.write_text(dxsum.read_text() + "\nstable,v0,m24,10")
    dataset = build_cohort(Cohort(name="AD", adni=files))
    assert labels(dataset)["stable"] == 0
    assert "Visits with DIAGNOSIS 10, which was taken as missing: 1." in dataset.notes


def test_the_authors_visit_column_is_a_setting(files, tmp_path):
    dxsum = tmp_path / "dxsum.csv"
    rows = [
        "converts,bl,bl,2",
        "converts,m24,m24,3",
        "stable,bl,bl,2",
        "stable,m36,m36,2",
    ]
    later_phase = ["normal,v03,bl,2", "normal,v41,m36,2"]
    dxsum.write_text(
        "\n".join(["PTID,VISCODE,VISCODE2,DIAGNOSIS", *rows, *later_phase])
    )
    assert len(labels(build_cohort(Cohort(name="AD", adni=files)))) == 3
    plain = Cohort(name="AD", adni=files | {"visit_column": "VISCODE"})
    assert labels(build_cohort(plain)) == {"converts": 1, "stable": 0}
