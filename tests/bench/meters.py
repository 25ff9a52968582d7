import statistics

import psutil


def cpu_seconds(process):
    times = psutil.Process(process.process.pid).cpu_times()
    return times.user + times.system


def memory_mib(process):
    return round(psutil.Process(process.process.pid).memory_info().rss / 2**20, 1)


def median_ms(seconds):
    return round(statistics.median(seconds) * 1000, 2)


def ratio(ours, floor):
    return round(statistics.median(ours) / statistics.median(floor), 2)
