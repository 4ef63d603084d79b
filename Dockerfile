FROM python:3.13-slim

ENV PATH=/opt/venv/bin:$PATH \
    MPLCONFIGDIR=/data/fonts \
    PCA_DATA_DIR=/data \
    PYTHONUNBUFFERED=1

WORKDIR /src
COPY requirements.txt ./
RUN python -m venv /opt/venv && pip install --no-cache-dir --requirement requirements.txt

COPY . ./
RUN pip install --no-cache-dir --no-deps . && install -d -m 700 -o 10001 -g 10001 /data

USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8050

HEALTHCHECK --interval=30s --timeout=20s --start-period=30s \
    CMD python -c "import http.client as h, os, sys; c = h.HTTPConnection('127.0.0.1', 8050); c.request('GET', os.path.join('/', os.getenv('PCA_URL_PREFIX', ''), 'health')); sys.exit(c.getresponse().status != 200)"

CMD ["pca-workbench", "--host", "0.0.0.0", "--port", "8050", "--no-browser"]
