"""Splink, with one set-up for every table and no labels. Prints scored pairs.

Usage: splink_peer.py FILE [OTHER]
"""

import json
import sys

import pandas as pd
import splink.comparison_library as library
from splink import DuckDBAPI, Linker, SettingsCreator

_LONG = 100
"""Characters. Only the start of a cell is compared, since edit distances grow as the square."""


def main(*paths: str) -> None:
    tables = [pd.read_csv(path, dtype=str) for path in paths]
    columns = list(tables[0].columns.drop("id"))
    for table in tables:
        for column in columns:
            table[column] = table[column].str.lower().str[:_LONG]
    telling = sorted(columns, key=lambda c: -min(table[c].nunique() for table in tables))[:3]
    rules = [f'substr(l."{c}", 1, 6) = substr(r."{c}", 1, 6)' for c in telling]
    settings = SettingsCreator(
        link_type="link_only" if tables[1:] else "dedupe_only",
        unique_id_column_name="id",
        comparisons=[library.JaroWinklerAtThresholds(c, [0.95, 0.88, 0.75]) for c in columns],
        blocking_rules_to_generate_predictions=rules,
    )
    database = DuckDBAPI()
    linker = Linker([database.register(table) for table in tables], settings)
    alike = f'jaro_winkler_similarity(l."{telling[0]}", r."{telling[0]}") > 0.95'
    linker.training.estimate_probability_two_random_records_match(
        [f"{rules[0]} and {alike}"], recall=0.7
    )
    linker.training.estimate_u_using_random_sampling(max_pairs=2e5, seed=1)
    for rule in rules[:2]:
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    found = linker.inference.predict(threshold_match_weight=-10).as_pandas_dataframe()
    scored = found[["id_l", "id_r", "match_weight"]].to_numpy().tolist()
    print(json.dumps(scored))


if __name__ == "__main__":
    main(*sys.argv[1:])
