"""Print the config's schema, which `make reference` stores."""

import yaml

from deferlab.config.schema import json_schema

if __name__ == "__main__":
    print("# Generated from src/deferlab/config/ by `make reference`.")
    schema = yaml.safe_dump(
        json_schema(), sort_keys=False, default_flow_style=None, width=100
    )
    print(schema, end="")
