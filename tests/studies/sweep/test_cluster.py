"""On worker processes that the tests start themselves, on loopback."""

import os
import signal

import buoylab as bl
import numpy as np
import pytest
from buoylab._studies.sweep.cluster import Cluster
from cases import raft
from large_sweep import LOOP, RUNS, SCENE, assert_same_bits, counted_runs, sweep

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")

# Dask leaves sockets of dead workers to the garbage collector.
pytestmark = [pytest.mark.filterwarnings("ignore::ResourceWarning"), pytest.mark.platform]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    import dask

    settings = {
        "temporary-directory": str(tmp_path_factory.mktemp("dask")),
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
    }
    with (
        dask.config.set(settings),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def plain():
    return sweep(chunk=None)


@pytest.mark.slow
def test_workers_give_the_same_bits_as_threads(client, plain, monkeypatch):
    measured_here = counted_runs(monkeypatch)
    assert_same_bits(sweep(client=client), plain)
    assert measured_here == []


def test_workers_use_their_own_devices(client, device):
    options = {"loop": LOOP._replace(backend="opencl"), "over": {"fps": [30, 40], "delay": [1, 2]}}
    study = sweep(**options, client=client, chunk=2)
    assert study.device == bl.devices()[0].name
    assert_same_bits(study, sweep(**options))


def test_a_function_from_a_notebook_reaches_the_workers(client):
    scene = SCENE._replace(water=bl.waves.Function(lambda x, y, t: 0.1 * np.sin(x / 4 - t)))
    options = {"scene": scene, "over": {"delay": [0, 1]}, "metrics": ["energy_error"]}
    assert sweep(**options, client=client, chunk=1).equals(sweep(**options))


def test_the_workers_warnings_come_back_once(client):
    scene = raft(body=bl.Body(bl.Box(1, 1, 3), density=500), start=None, duration=0.5)
    with pytest.warns(bl.BuoylabWarning, match="does not float upright") as caught:
        sweep(scene=scene, over={"delay": range(4)}, client=client, chunk=1)
    assert len(caught) == 1


def test_the_workers_errors_come_back(client):
    with pytest.raises(ValueError, match="the limit is 10,000,000"):
        sweep(over={"fps": [30, 1e12]}, client=client, chunk=1)


def after_chunks(count, action, monkeypatch):
    measure = Cluster.measure

    def interrupted(*arguments):
        for number, result in enumerate(measure(*arguments)):
            if number == count:
                action()
            yield result

    monkeypatch.setattr(Cluster, "measure", interrupted)


@pytest.mark.slow
def test_threads_resume_what_a_cluster_began(client, plain, tmp_path, monkeypatch, stores):
    after_chunks(4, lambda: signal.raise_signal(signal.SIGINT), monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        sweep(client=client, store=tmp_path)
    measured_here = counted_runs(monkeypatch)
    assert_same_bits(sweep(store=tmp_path), plain)
    assert RUNS - 4 * 8 <= sum(measured_here) <= RUNS - 4 * 4  # chunks hold 4 or 8 runs


@pytest.mark.slow
def test_a_killed_worker_changes_nothing(client, plain, monkeypatch):
    killed = []

    def kill_the_busiest():
        processes, tasks = client.run(os.getpid), client.processing()
        worker = psutil.Process(processes[max(tasks, key=lambda name: len(tasks[name]))])
        worker.kill()
        killed.append(worker)

    after_chunks(2, kill_the_busiest, monkeypatch)
    assert_same_bits(sweep(client=client, chunk=1), plain)
    assert psutil.wait_procs(killed, timeout=10)[0] == killed
