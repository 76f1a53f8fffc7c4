from affela_assets_tests.platform.cluster import loopback_cluster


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
