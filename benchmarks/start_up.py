"""What a `fan_out=member` job costs before it trains: one tiny member, in a new
process.

python benchmarks/start_up.py    # twice, if the kernels are not yet compiled
"""

import resource
import subprocess
import sys

MODELS = ("xgboost", "random_forest", "extra_trees", "logistic", "svc")
LIBRARIES = (
    "numba",
    "xgboost",
    "sklearn.ensemble",
    "sklearn.linear_model",
    "sklearn.svm",
)
JOB = f"""
import sys, tempfile
from deferlab.data.synthetic import Condition
from deferlab.data.synthetic import generate
from deferlab.ensemble.batch import train_batch
from deferlab.ensemble.recipe import Recipe
from deferlab.logs import logged

model = sys.argv[1]
space = {{"C": 1}} if model in ("logistic", "svc") else {{"n_estimators": 1}}
with tempfile.TemporaryDirectory() as folder, logged(folder + "/log"):
    output = f"{{folder}}/members/tiny/{{model}}/00.parquet"
    train_batch(generate(Condition(60, 0.5, 1.0)), [(Recipe(model, space), "")], [output])
print(len(sys.modules), "modules, with", *(name for name in {LIBRARIES} if name in sys.modules))
"""


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    for model in MODELS:
        before = cpu_seconds()
        imported = subprocess.check_output(
            [sys.executable, "-c", JOB, model], text=True
        )
        print(f"{model:14} {cpu_seconds() - before:.2f} s, {imported.strip()}")


if __name__ == "__main__":
    main()
