FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir "uv>=0.9,<1"
ENV UV_PROJECT_ENVIRONMENT=/opt/sol-sentry UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy UV_PYTHON_DOWNLOADS=never
WORKDIR /src

# Dependencies have a layer of their own, which a change to the source leaves cached.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --extra action --extra model --no-install-project

COPY README.md LICENSE ./
COPY skills skills
COPY sentry sentry
RUN uv pip install --python "$UV_PROJECT_ENVIRONMENT" --no-deps --prefix /opt/own .

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/sol-sentry /opt/sol-sentry
COPY --from=build /opt/own /opt/sol-sentry
COPY entrypoint.py /opt/sol-sentry/

# The workspace is the current folder. -I keeps it, and every PYTHON* variable, out of the import path.
ENTRYPOINT ["/opt/sol-sentry/bin/python", "-I", "/opt/sol-sentry/entrypoint.py"]
