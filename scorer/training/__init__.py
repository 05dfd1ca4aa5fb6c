"""The steps of learning a model from labelled pairs. `scorer.learning` puts them together."""
