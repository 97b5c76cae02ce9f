"""The size of TRACE's model under `paper`, and the CPU time to load it and score 1,000 patients."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from deferlab.config import resolve
from deferlab.data.cohorts import build_cohort, feature_schema
from deferlab.ensemble.fitted import fit_model
from deferlab.ensemble.model_file import save_model
from deferlab.ensemble.recipe import Recipe


def main() -> None:
    config = resolve({"preset": "paper"})
    entry = next(cohort for cohort in config.cohorts if cohort.name == "TRACE")
    dataset = build_cohort(entry)
    recipes = [Recipe.of(config.training(), model) for model in config.models]
    with tempfile.TemporaryDirectory() as folder:
        model, patients = Path(folder, "TRACE.model"), Path(folder, "patients.csv")
        started = time.process_time()
        save_model(fit_model(dataset, feature_schema(dataset, entry), recipes), model)
        print(f"Fitting: {time.process_time() - started:.0f} CPU seconds")
        print(f"The file: {model.stat().st_size / 1e6:.1f} MB (limit 100)")

        dataset.features[:1000].to_csv(patients, index=False)
        command = [Path(sys.executable).with_name("deferlab"), "predict", model, patients]
        subprocess.run([*command, "--out", Path(folder, "list.csv")], check=True)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    print(f"deferlab predict, from its start: {seconds:.1f} CPU seconds (limit 30)")


if __name__ == "__main__":
    main()
