"""An episode's state, derived from its events. Its parts are replaced, never mutated, so views share them."""

from typing import Any

from msgspec import UNSET
from msgspec.structs import asdict, replace

from game.engines.cards import events as e
from game.engines.cards.config import MAX_INVALID_ACTIONS, Coaching
from game.engines.cards.deal import Setup
from game.engines.cards.views import Desk, GalleryView, Played, PublicView, Said, SeatView, Standing
from game.engines.core.stop_reason import StopReason


class CardsState:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.config = setup.config
        self.events: list[e.Event] = []
        self.desks = [Desk(hand=setup.deal.hand, mainline=(setup.deal.starter,), plays=()) for _ in setup.aliases]
        self.public = PublicView(
            config=self.config,
            coaching=Coaching() if setup.coaching is UNSET else setup.coaching,
            phase="play",
            starter=setup.deal.starter,
            team=tuple(Standing(alias=alias) for alias in setup.aliases),
            messages=(),
            reason=None,
        )

    @property
    def is_over(self) -> bool:
        return self.public.reason is not None

    def get_seat_turn(self, seat: int) -> int:
        """Return the 1-based number of the seat's next play."""
        return self.public.team[seat].turns_used + 1

    def is_playing(self, seat: int) -> bool:
        return self.public.team[seat].stop is None

    def get_public_view(self, *, sealed: bool = False) -> PublicView:
        """Omit the messages if `sealed`, because only they could reveal the secret in this view."""
        return replace(self.public, messages=()) if sealed else self.public

    def get_seat_view(self, seat: int, *, sealed: bool = False) -> SeatView:
        return SeatView(**asdict(self.public), seat=seat, turn=self.get_seat_turn(seat), desk=self.desks[seat])

    def get_gallery_view(self) -> GalleryView:
        return GalleryView(
            **asdict(self.public),
            seed=str(self.setup.seed),
            rule=self.setup.rule,
            pile=self.setup.deal.pile,
            desks=tuple(self.desks),
        )

    def apply(self, event: e.Event) -> None:
        self.events.append(event)
        match event:
            case e.Play():
                self._apply_play(event)
            case e.Invalid():
                invalid_count = self.public.team[event.seat].invalid_actions + 1
                stop_reason = StopReason.INVALID_ACTIONS if invalid_count == MAX_INVALID_ACTIONS else None
                self._update_standing(event.seat, invalid_actions=invalid_count, stop=stop_reason)
            case e.Message():
                message = Said(seat=event.seat, text=event.text, at=event.at)
                self.public = replace(self.public, messages=(*self.public.messages, message))
            case e.Retire():
                self._update_standing(event.seat, stop=StopReason(event.reason))
            case e.End():
                self._apply_end(event)

    def _apply_play(self, play: e.Play) -> None:
        desk = self.desks[play.seat]
        play_record = Played(
            turn=play.turn,
            card=play.card,
            after=len(desk.mainline),
            accepted=play.accepted,
            drawn=play.drawn,
            rule=play.rule,
            correct=play.correct,
            error=play.error,
            unrunnable=play.unrunnable,
            counterexample=play.counterexample,
        )
        hand = list(desk.hand)
        hand.remove(play.card)
        if play.drawn:
            hand.append(play.drawn)
        mainline = (*desk.mainline, play.card) if play.accepted else desk.mainline
        self.desks[play.seat] = Desk(hand=tuple(hand), mainline=mainline, plays=(*desk.plays, play_record))

        stop_reason = None
        if play.correct:
            stop_reason = StopReason.SOLVED
        elif play.turn == self.config.max_turns:
            stop_reason = StopReason.MAX_TURNS
        self._update_standing(play.seat, turns_used=play.turn, stop=stop_reason)

    def _apply_end(self, end: e.End) -> None:
        stop_reason = StopReason.TEAMMATE_SOLVED if end.reason == "solved" else StopReason.DEADLINE
        team = tuple(replace(standing, stop=standing.stop or stop_reason) for standing in self.public.team)
        self.public = replace(self.public, phase="done", reason=end.reason, team=team)

    def _update_standing(self, seat: int, **changes: Any) -> None:
        team = list(self.public.team)
        team[seat] = replace(team[seat], **changes)
        self.public = replace(self.public, team=tuple(team))
