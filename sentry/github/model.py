"""Whether the Action asks a model, and which."""

from sentry.github.runner import Runner
from sentry.review.model import Model, load_model
from sentry.settings import Settings
from sentry.support.errors import UsageError

_VARIABLES = {"api-key": "SOL_SENTRY_API_KEY", "model": "SOL_SENTRY_MODEL", "base-url": "SOL_SENTRY_BASE_URL"}


def find_model(runner: Runner, settings: Settings) -> Model | None:
    """A fault here costs only the review: a fork gets no secrets, and its check must still run."""
    if settings.mode == "static":
        return None
    env = {
        **runner.env,
        **{variable: runner.input(name) for name, variable in _VARIABLES.items() if runner.input(name)},
    }
    has_key = bool(env.get("SOL_SENTRY_API_KEY", "").strip())
    try:
        # A provider's key in the job's environment may be there for another step.
        is_asked_for = has_key or runner.input("mode").lower() in ("triage", "review", "explore")
        model = load_model(env, None, is_asked_for, runner.warn)
    except UsageError as error:
        cause = str(error)
        for name, variable in _VARIABLES.items():
            cause = cause.replace(variable, f"the {name} input")
        runner.warn(f"The audit is static: {cause}.")
        return None
    if model:
        runner.hide(*model.secrets)
    elif has_key:
        runner.warn("The audit is static: the api-key does not show which model to ask. Set the model input.")
    elif settings.mode != "auto":
        runner.warn(f"The audit is static: {settings.mode} needs the api-key or the model input.")
    else:
        runner.log("No api-key was given, so the audit is static.\n")
    return model
