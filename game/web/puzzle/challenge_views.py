"""A link that sets a friend the same practice puzzle. It names a seed, and so does not lead to the finished table."""

from django.core.signing import BadSignature, Signer
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from game.engines.core.constants import apply_config_changes
from game.engines.puzzle.config import Config
from game.engines.puzzle.ending import PuzzleChallenge
from game.services.daily import challenges
from game.web.shortcuts import persist_identity


class ChallengeConverter:
    """Encodes a challenge in a signed URL path, so that its move count cannot be edited."""

    regex = "[0-9]+/[a-z]+/[0-9]+/[A-Za-z0-9_-]+"

    def to_python(self, value: str) -> PuzzleChallenge:
        try:
            moves, catalogue, seed = Signer(salt="dare", sep="/").unsign(value).split("/")
        except BadSignature:
            raise ValueError("The challenge's signature is invalid.") from None
        return PuzzleChallenge(int(moves), catalogue, seed)

    def to_url(self, value: PuzzleChallenge) -> str:
        return Signer(salt="dare", sep="/").sign(f"{value.moves}/{value.catalogue}/{value.seed}")


@require_http_methods(["GET", "HEAD", "POST"])
def show_challenge(request: HttpRequest, challenge: PuzzleChallenge) -> HttpResponse:
    """Opening the link only shows a button, since chat apps fetch every link that is sent."""
    if request.method == "POST":
        config = apply_config_changes(Config(), {"catalogue": challenge.catalogue, "toBeat": challenge.moves})
        return redirect(challenges.accept_challenge(persist_identity(request), config, int(challenge.seed)))
    return render(request, "puzzle/challenge.html", {"moves": challenge.moves})
