"""Splink on the made-up people, set up as its tutorial advises. Prints its seconds and its groups.

Usage: splink_people_peer.py FILE
"""

import json
import sys
import time

import pandas as pd
import splink.comparison_library as library
from splink import DuckDBAPI, Linker, SettingsCreator, block_on


def main(path: str) -> None:
    started = time.perf_counter()
    table = pd.read_csv(path, dtype=str)
    for column in table.columns:
        table[column] = table[column].str.lower()
    settings = SettingsCreator(
        link_type="dedupe_only",
        unique_id_column_name="id",
        comparisons=[
            library.ForenameSurnameComparison("first_name", "surname"),
            library.DateOfBirthComparison("dob", input_is_string=True),
            library.JaroWinklerAtThresholds("street", [0.95, 0.88]),
            library.DamerauLevenshteinAtThresholds("postcode", 1),
            library.ExactMatch("city").configure(term_frequency_adjustments=True),
            library.EmailComparison("email"),
        ],
        blocking_rules_to_generate_predictions=[
            block_on("first_name", "surname"),
            block_on("surname", "postcode"),
            block_on("first_name", "postcode"),
            block_on("dob"),
            block_on("street"),
            block_on("email"),
        ],
    )
    database = DuckDBAPI()
    linker = Linker(database.register(table), settings)
    sure = [block_on("first_name", "surname", "dob"), block_on("email", "dob")]
    linker.training.estimate_probability_two_random_records_match(sure, recall=0.7)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e7, seed=1)
    for rule in (block_on("first_name", "surname"), block_on("dob")):
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    pairs = linker.inference.predict(threshold_match_probability=0.5)
    groups = {}
    for least in (0.5, 0.95, 0.999):
        found = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, least)
        groups[least] = found.as_pandas_dataframe().groupby("cluster_id").id.agg(list).tolist()
        if least == 0.5:
            seconds = time.perf_counter() - started
    print(json.dumps([seconds, groups]))


if __name__ == "__main__":
    main(*sys.argv[1:])
