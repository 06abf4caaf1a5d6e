# Build from the repository's root: docker build -f environment/Dockerfile -t smart-contract-auditor .
FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir "uv>=0.9,<1"
ENV UV_PROJECT_ENVIRONMENT=/opt/auditor UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy UV_PYTHON_DOWNLOADS=never
WORKDIR /src/environment

# Dependencies have a layer of their own, which a change to the source leaves cached.
COPY pyproject.toml README.md LICENSE ../
COPY environment/pyproject.toml environment/uv.lock ./
RUN uv sync --frozen --no-install-project --no-install-package sol-sentry

COPY skills ../skills
COPY sentry ../sentry
COPY environment/server server
RUN uv sync --frozen --no-editable

FROM python:3.11-slim-bookworm
COPY --from=build /opt/auditor /opt/auditor
RUN useradd --create-home --uid 1000 auditor
USER auditor
EXPOSE 7860
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:7860/health')"]

# A published port cannot reach the container's loopback. Publish it on the host's: -p 127.0.0.1:7860:7860
CMD ["/opt/auditor/bin/server", "--host", "0.0.0.0"]
