# PyAV's wheel bundles x264, which is under the GPL. Whoever distributes this image must meet its terms.
FROM python:3.12-slim

ENV LINGER_DATA=/data LINGER_MODELS=/data/models PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY requirements.txt .
RUN pip install -r requirements.txt
COPY . .
RUN pip install --no-deps . && useradd --create-home linger && install -d -o linger /data

USER linger
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=30s \
  CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["linger"]
CMD ["serve", "--host", "0.0.0.0"]
