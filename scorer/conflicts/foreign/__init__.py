"""The rules for texts in any language. They need no lexicon, and so see less than English's do."""
