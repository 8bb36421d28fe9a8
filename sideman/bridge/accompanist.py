"""The band on stage: turns chords into scheduled notes, a bar at a time, with the arranger."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sideman.bridge import midi
from sideman.bridge.chart import VoicedChart
from sideman.bridge.events import Emit, Programs
from sideman.bridge.schedule import Schedule, Stroke
from sideman.bridge.settings import PARTS, Settings
from sideman.music.chords import Chord
from sideman.music.meter import Bar
from sideman.music.notes import DRUM_CHANNEL
from sideman.music.voicing import Voicing, bass_pitch, choose_keys
from sideman.presets.arranger import BASS_CHANNEL, KEYS_CHANNEL, play_bar
from sideman.presets.cues import SLIVER, Band, Cue, plan_cues
from sideman.presets.groove import Groove
from sideman.presets.grooves import choose_groove

# `auto` thinks again only when the tempo has moved by this share, so that jitter can't flip it.
_TEMPO_SHIFT = 0.08
_HELD_VELOCITY = 64
_CHANNELS = dict(zip(PARTS, (KEYS_CHANNEL, BASS_CHANNEL, DRUM_CHANNEL), strict=True))


class _Page(NamedTuple):
    """All that decides a bar's notes. They sound `offset` later than they are written."""

    band: Band
    cue: Cue
    voicings: Sequence[Voicing]
    following: Cue | None
    offset: float
    mute: tuple[str, ...]


class Accompanist:
    """`section` is None until the player or a chart names one."""

    def __init__(self, settings: Settings, grooves: Mapping[str, Groove], emit: Emit) -> None:
        self.settings = settings
        self.grooves = grooves
        self.schedule = Schedule(emit)
        self.groove = choose_groove(settings.groove, settings.meter, settings.tempo, None, grooves)
        self.chord: Chord | None = None
        self.section: str | None = None
        self.next_section: str | None = None
        self.fill = False
        self._emit = emit
        self._bpm = self._chosen_bpm = settings.tempo
        self._chosen_for: tuple | None = None
        self._programs: tuple[tuple[int, int], bool] | None = None
        self._cue: Cue | None = None
        self._voicings: tuple[Voicing, ...] = ()
        self._keys: tuple[int, ...] = ()
        self._page: _Page | None = None
        self._cues: tuple[VoicedChart, Groove, list[Cue]] | None = None
        self._called = False

    def rest(self) -> None:
        """Forget the bar in hand, so that the next call plays from wherever it is told."""
        self._cue = self._page = self._programs = None

    def release(self) -> None:
        """Silence now. If the music is moving, the band comes back in at the next pulse."""
        self.schedule.release()
        self._page, self._voicings = None, ()

    def mute(self) -> None:
        """Silence at once the parts that the settings now mute."""
        self.schedule.release([_CHANNELS[part] for part in self.settings.mute])

    def call(self, section: str, at_once: bool) -> None:
        """`section` itself means whichever of verse and chorus is not being played."""
        if section == "section":
            section = "verse" if (self.next_section or self.section) == "chorus" else "chorus"
        if at_once:
            self.section, self.next_section = section, None
        else:
            self.next_section = section if section != self.section else None

    def forget_call(self) -> None:
        """A chart's own sections hold again."""
        self.next_section, self._called = None, False

    def forget_section(self) -> None:
        self.forget_call()
        self.section = None

    def open_bar(self, bar: Bar, bpm: float, style: str | None) -> None:
        """Sections and grooves change only here."""
        last, changes = self._cue, self.next_section is not None
        if changes:
            self.section, self.next_section, self._called = self.next_section, None, True
        number = last.number + 1 if last and not changes else 0
        landing = last is not None and (changes or last.fill)
        self._cue = Cue(bar, number, self.section, landing=landing)
        self._voicings, self._bpm = (), bpm
        self.choose_groove(bar, bpm, style)
        if self._programs != (programs := (self.groove.programs, self.settings.programs)):
            self._programs = programs
            parts = zip((KEYS_CHANNEL, BASS_CHANNEL), self.groove.programs, strict=True)
            self._emit(Programs(tuple(bytes((midi.PROGRAM | part, n)) for part, n in parts)))

    def choose_groove(self, bar: Bar, bpm: float, style: str | None) -> None:
        wish = self.settings.groove, bar.meter, style
        if wish != self._chosen_for or abs(bpm / self._chosen_bpm - 1) > _TEMPO_SHIFT:
            self._chosen_for, self._chosen_bpm = wish, bpm
            self.groove = choose_groove(wish[0], bar.meter, bpm, style, self.grooves)

    def follow(self, position: float, chord: Chord | None, intensity: float, top: int) -> None:
        """Play `chord` from `position` to the bar line, with the keys below the pitch `top`."""
        changed, self.chord = chord != self.chord, chord
        if self._cue is None or len(self.settings.mute) == len(PARTS):
            self._page, self._voicings = None, ()
            return
        if changed:
            self.schedule.damp(position)
        if changed or (chord and not self._voicings):
            self._voicings = tuple(
                voicing._replace(end=min(voicing.end, position))
                for voicing in self._voicings
                if voicing.start < position - SLIVER
            )
            if chord:
                self._keys = choose_keys(chord, self._keys, top)
                end = self._cue.bar.end
                self._voicings += (Voicing(position, end, chord, bass_pitch(chord), self._keys),)
        band = Band(self.groove, intensity)
        page = _Page(band, self._cued(self._cue), self._voicings, None, 0.0, self.settings.mute)
        self._play(page, position, catch_up=False)

    def read(
        self, position: float, chart: VoicedChart, origin: float, intensity: float, look_ahead: bool
    ) -> None:
        """Play from `position` a chart whose top lies at `origin`.

        Without `look_ahead` the band neither walks to the next bar's chord nor pushes it.
        """
        within = position - origin
        if self._cues is None or self._cues[0] is not chart or self._cues[1] is not self.groove:
            cues = plan_cues(Band(self.groove), chart.bars, chart.sections, chart.voicings, False)
            self._cues = chart, self.groove, cues
        index = chart.index_at(within)
        cue, *following = self._cues[2][index : index + 2]
        if cue.landing and self._cue and self._cue.number:
            self._called = False
        if cue.section and not self._called:
            self.section = cue.section
        chord = chart.chord_at(within)
        cuts_in = self._page is None or (
            self._page.voicings is not chart.voicings and chord != self.chord
        )
        if cuts_in and self._page:
            self.schedule.damp(position)
        if cuts_in or not (self._page and self._page.following):
            # Nobody has struck this bar's chord early.
            cue = cue._replace(pushed=False)
        self.chord, self._voicings = chord, ()
        page = _Page(
            Band(self.groove, intensity),
            self._cued(cue),
            chart.voicings,
            following[0] if following and look_ahead else None,
            origin + chart.lap_start(within),
            self.settings.mute,
        )
        self._play(page, position, catch_up=cuts_in)

    def hold(self, chord: Chord, top: int) -> None:
        """With no beat to play to, sound the chord until the schedule is released."""
        self.schedule.release()
        self.chord, self._keys = chord, choose_keys(chord, self._keys, top)
        for part, pitches in {"chords": self._keys, "bass": (bass_pitch(chord),)}.items():
            for pitch in () if part in self.settings.mute else pitches:
                self.schedule.add(Stroke(0, 1, _CHANNELS[part], pitch, _HELD_VELOCITY))
        self.schedule.play(0)

    def _cued(self, cue: Cue) -> Cue:
        """With what the player has called for."""
        if self._cue and (self.fill or self.next_section):
            self._cue, self.fill = self._cue._replace(fill=True), False
        called = self._cue or cue
        return cue._replace(
            section=self.section,
            fill=cue.fill or called.fill,
            landing=cue.landing or called.landing,
        )

    def _play(self, page: _Page, position: float, catch_up: bool) -> None:
        """`catch_up` also strikes the pitched notes that should be sounding already."""
        if page == self._page:
            return
        self._page = page
        tracks = play_bar(page.band, page.cue, page.voicings, self._bpm, page.following)
        strokes = [
            Stroke(max(start, position), note.end + page.offset, track.channel, *note[2:])
            for part, track in zip(PARTS, tracks, strict=True)
            if part not in page.mute
            for note in track.notes
            if (start := note.start + page.offset) > position - SLIVER
            or (catch_up and not track.is_drums and note.end + page.offset > position + 0.25)
        ]
        self.schedule.replace(position, strokes)
