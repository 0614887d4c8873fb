# From the repository's root: docker build -f infra/Dockerfile -t countersign .
FROM python:3.11-slim-bookworm AS build
ENV XDG_CACHE_HOME=/opt/cache
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY bot bot
COPY tools tools
RUN python -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir -c constraints.txt .
# Only the local model and the embedded Redis need these. --build-arg LOCAL=true keeps them.
ARG LOCAL=false
RUN [ "$LOCAL" = true ] || /opt/venv/bin/pip uninstall --yes xllamacpp gguf py-rattler
# The downloaded weights are not needed once they are converted.
RUN /opt/venv/bin/countersign download && rm -rf /opt/cache/countersign/hub && chmod -R a+rX /opt/cache

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --no-create-home countersign && install -d -o countersign /data
COPY --from=build /opt/venv /opt/venv
COPY --from=build /opt/cache/countersign /opt/cache/countersign
ENV PATH=/opt/venv/bin:$PATH XDG_CACHE_HOME=/opt/cache COUNTERSIGN_DATA_DIR=/data HOST=0.0.0.0 PORT=3000
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 3000
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:3000/readyz')"]
ENTRYPOINT ["countersign"]
CMD ["serve"]
