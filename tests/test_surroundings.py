"""What the program assumes of its machine: its working folder, its paths and its cores."""

import os

import pytest
from threadpoolctl import threadpool_info

from indexer import build_index
from indexer.forks import load_faiss
from indexer.parallel import usable_cores
from samples import SENTENCES
from scorer import InputError, Scorer

URL = "s3://key:secret@bucket/a"


def test_relative_paths_outlast_a_change_of_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scorer = Scorer.load("fast", "mine", create=True)
    faq, review = scorer.collection("faq", create=True), scorer.review(SENTENCES, decisions="d.csv")
    (tmp_path / "elsewhere").mkdir()
    os.chdir("elsewhere")
    faq.add(SENTENCES)
    review.decide(1, 2, same=True)
    assert scorer.collection("faq").search(SENTENCES[0])[0].text == SENTENCES[0]
    assert "1,2,same" in (tmp_path / "d.csv").read_text()
    assert not any((tmp_path / "elsewhere").iterdir())


@pytest.mark.parametrize(
    "job",
    [
        lambda fast: fast.dedupe(f"{URL}.csv"),
        lambda fast: fast.dedupe(SENTENCES).save(f"{URL}.csv"),
        lambda fast: fast.dedupe(SENTENCES, decisions=f"{URL}.csv"),
        lambda fast: fast.vectors(SENTENCES).save(f"{URL}.npy"),
        lambda fast: fast.save(URL),
        lambda fast: fast.on_dask("tcp://127.0.0.1:1").dedupe(URL, "out"),
        lambda _: Scorer.load(URL),
        lambda _: build_index(URL, "store"),
    ],
)
def test_a_url_is_refused_as_one_and_not_repeated(fast, job):
    with pytest.raises(InputError, match=r"starts with s3:// .* mount") as failure:
        job(fast)
    assert "secret" not in str(failure.value)


def test_pools_obey_the_limits_that_loky_reads(monkeypatch):
    """A container's quota is another of those, which a test cannot set."""
    faiss = load_faiss()
    before = faiss.omp_get_max_threads()
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    found = usable_cores(), load_faiss().omp_get_max_threads()
    faiss.omp_set_num_threads(before)
    assert found == (1, 1)


def test_indexing_uses_no_more_cores_than_it_is_given(corpus, tmp_path):
    before, seen = usable_cores(), set()

    def note(stage, *_):
        if stage != "Saving":
            seen.update([usable_cores(), *(its["num_threads"] for its in threadpool_info())])

    build_index(corpus, tmp_path / "store", workers=1, progress=note)
    assert (seen, usable_cores()) == ({1}, before)
    with pytest.raises(InputError, match="at least 1"):
        build_index(corpus, tmp_path / "store", workers=0)
