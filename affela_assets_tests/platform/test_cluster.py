from types import SimpleNamespace
from unittest.mock import Mock

import distributed
import pytest

from affela_assets.defs.cluster import ClusterWorkers
from affela_assets_tests.platform.cluster import loopback_cluster


@pytest.mark.long
def test_a_cluster_gives_the_local_tables_though_a_worker_is_killed(
    lab, undisturbed, affela, tmp_path
):
    lab.trap.write_text("die")
    with loopback_cluster(lab, tmp_path / "cluster") as address:
        lab.run("--scheduler", address)
    assert lab.trap.with_suffix(".sprung").exists()
    assert not (tmp_path / "cluster" / "nowhere").exists()
    assert lab.tables() == undisturbed.tables()
    assert "not both" in affela("run", "tiny", "--workers", 1, "--scheduler", address, code=2).err


def test_an_input_is_sent_once_however_many_tasks_read_it(done, monkeypatch):
    pipeline, sent, tasks = done.open(), [], Mock()
    client = SimpleNamespace(
        submit=lambda function, content, key: sent.append(content) or key,
        get_executor=lambda pure: tasks,
    )
    monkeypatch.setattr(distributed, "Client", lambda *arguments, **options: client)
    monkeypatch.setattr(pipeline, "reusable", lambda key: None)
    pending = pipeline.stages["selector_predictions"].keys()
    workers = ClusterWorkers(pipeline, None, "unused", pending)
    for key in pending:
        workers.submit(key)
    references = [name for call in tasks.submit.call_args_list for name in call.args[3]]
    inputs = {(b.key, b.stored.table) for key in pending for b in pipeline.work(key).inputs}
    assert len(references) > len(set(references)) == len(sent) == len(inputs)
