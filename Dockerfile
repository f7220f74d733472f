FROM python:3.14-slim

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt '/source[cluster]' \
    && rm -r /source \
    && useradd --create-home eleusis \
    && install --directory --owner eleusis /data

USER eleusis
ENV ELEUSIS_DATA_DIR=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["eleusis", "serve", "--host", "0.0.0.0", "--in-container"]
