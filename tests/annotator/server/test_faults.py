import subprocess

import pytest

from tests.support.faults import run_faults
from tests.support.installation import Installation
from tests.support.services import wait_for
from tests.support.videos import write_video


def test_killing_every_part_loses_nothing(installation):
    outcome = run_faults(installation, count=max(2, len(installation.services)), seed=1)
    assert outcome.acknowledged > 0
    assert outcome.lost == 0
    assert {job["state"] for job in outcome.jobs} == {"done"}
    assert outcome.stale == []


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk], capture_output=True
    ).returncode:
        pytest.skip("mounting a small file system needs root on Linux")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_is_named_and_work_goes_on_once_there_is_room(tmp_path, small_disk):
    with Installation(tmp_path, LINGER_DATA=str(small_disk / "data")) as installation:
        api = installation.start().sign_up()
        assert api.post("/api/studies/", json={"name": "Before"}).status_code == 201
        with pytest.raises(OSError, match="No space"):
            (small_disk / "ballast").write_bytes(bytes(16 * 2**20))

        attempts = (api.post("/api/studies/", json={"name": "While full"}) for _ in range(1000))
        kept, refusal = next((count, each) for count, each in enumerate(attempts) if each.status_code != 201)
        assert (refusal.status_code, "disk is full" in refusal.json()["detail"]) == (507, True)
        ingest = installation.run("ingest", "Before", write_video(tmp_path / "walk.mp4", 2), check=False)
        assert ingest.returncode == 1
        assert "Traceback" not in ingest.stderr
        assert "disk is full" in ingest.stderr or "No space left" in ingest.stderr

        (small_disk / "ballast").unlink()
        assert "ready" in installation.run("ingest", "Before", tmp_path / "walk.mp4").stdout
        assert api.get("/api/studies/").json()["count"] == 1 + kept


def test_on_a_full_disk_a_backup_can_be_made_elsewhere_and_a_video_deleted(tmp_path, small_disk):
    with Installation(tmp_path, LINGER_DATA=str(small_disk / "data")) as installation:
        api = installation.start().sign_up()
        installation.run("ingest", "Walks", write_video(tmp_path / "walk.mp4", 2))
        with pytest.raises(OSError, match="No space"):
            (small_disk / "ballast").write_bytes(bytes(16 * 2**20))
        assert any(api.post("/api/studies/", json={"name": "Full"}).status_code == 507 for _ in range(1000))

        installation.run("backup", tmp_path / "backup.zip")
        with pytest.raises(OSError, match="No space"):
            (small_disk / "more ballast").write_bytes(bytes(16 * 2**20))
        assert api.delete("/api/studies/1/videos/1/").status_code == 204
        wait_for(lambda: not list((small_disk / "data").rglob("*.mp4")))
