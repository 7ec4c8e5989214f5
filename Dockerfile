FROM python:3.12-slim-bookworm AS build
# For voice notes or search by meaning: --build-arg "PACKAGE=.[voice,embeddings]"
ARG PACKAGE=.
WORKDIR /source
COPY . .
RUN python -m venv /opt/tiergate \
    && /opt/tiergate/bin/pip install --no-cache-dir --constraint constraints.txt "$PACKAGE"

FROM python:3.12-slim-bookworm
RUN useradd --system --uid 10001 --home-dir /data tiergate \
    && install -d -o tiergate -g tiergate /data
COPY --from=build /opt/tiergate /opt/tiergate
ENV PATH="/opt/tiergate/bin:$PATH" PYTHONUNBUFFERED=1
USER 10001
# The config, its .env, your capabilities and the SQLite file all live here.
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8080/readyz', timeout=5)"]
ENTRYPOINT ["tiergate"]
CMD ["serve", "--host", "0.0.0.0"]
