"""Serve an OpenEnv environment in which an agent audits contracts."""

from argparse import ArgumentParser, Namespace

from sentry.cli.eval_options import need_extra
from sentry.cli.options import whole_number
from sentry.evaluation.environment.names import HOST, PORT


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default=HOST, help="default: %(default)s; the server has no authentication")
    parser.add_argument("--port", type=whole_number, default=PORT, help="default: %(default)s; 0 picks a free one")


def run(args: Namespace) -> int:
    need_extra("openenv")
    from sentry.evaluation.environment.server import serve

    serve(args.host, args.port)
    return 0
