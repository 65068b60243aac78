"""Speed, memory and accuracy, each beside its target and its peer.

    scripts/setup --group dev --group benchmarks    # the second holds the peers crowd-kit and scikit-image
    .venv/bin/python -m benchmarks [NAME...]

Each module here is one benchmark, with a `run()` that yields its figures. A figure that lacks a peer, a
program or a data set says so. These are looked for:

    LINGER_TEST_DATA            the folder of other people's data sets, for `truth`, `gaze` and `faces`
    LINGER_BENCH_LABEL_STUDIO   the program of Label Studio, for `editor`
    LINGER_BENCH_TORCH          a Python that has torch and transformers, for `pictures`
    LINGER_BENCH_DEFACE         a Python that has deface, onnx and onnxruntime, for `faces`
    LINGER_REAL_VIDEO           the folder of the real, labelled sets, for `real_video` and `faces`
    LINGER_TEST_CORPUS          a simulated corpus that is already filmed, for `detection`
    LINGER_CACHE                where that corpus's motion is kept; by default nothing is kept
    LINGER_MODELS               a folder of weights, for `film_interfaces`, if they cannot be downloaded
    ffmpeg, chromium, postgres and redis-server, on the PATH

`editor`, `interfaces`, `checking_interfaces`, `timeline`, `truth_app` and `commands` go by the clock,
and need an idle machine.
"""
