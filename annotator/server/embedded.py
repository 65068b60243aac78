"""The worker process that `linger serve` starts."""

from annotator.processes import end_with_parent, start_django

if __name__ == "__main__":
    end_with_parent()
    start_django()

    from annotator.jobs.broker import run_worker
    from annotator.jobs.models import Lane

    run_worker(Lane.values)
