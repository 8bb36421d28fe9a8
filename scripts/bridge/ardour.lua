-- Run by ardour.py, once to make the session and once for each take.
local folder, job = os.getenv("SESSION"), os.getenv("JOB")
local RATE, BEAT_S = 48000, 0.5

ARDOUR.config():set_send_midi_clock(true)
AudioEngine:set_backend("JACK", "ardour", "")

local function add_track(session, name)
  local one = ARDOUR.ChanCount(ARDOUR.DataType("midi"), 1)
  session:new_midi_track(one, one, false, ARDOUR.PluginInfo(), nil, nil, 1, name,
    ARDOUR.PresentationInfo.max_order, ARDOUR.TrackMode.Normal, false)
end

local function record(session)
  AudioEngine:connect("ardour:Melody/midi_out 1", "sideman-in:sideman in")
  AudioEngine:connect("ardour:MIDI Clock out", "sideman-in:sideman in")
  AudioEngine:connect("sideman-band:sideman band", "ardour:Band/midi_in 1")
  local band = session:route_by_name("Band"):to_track()
  band:rec_enable_control():set_value(1, PBD.GroupControlDisposition.NoGroup)
  local start = math.floor(tonumber(os.getenv("START")) * BEAT_S * RATE)
  session:request_locate(start, false, ARDOUR.LocateTransportDisposition.MustStop,
    ARDOUR.TransportRequestSource.TRS_UI)
  sleep(1)
  session:maybe_enable_record(false)
  if job == "loop" then
    session:request_play_loop(true, true)
  else
    session:request_roll(ARDOUR.TransportRequestSource.TRS_UI)
  end
  sleep(tonumber(os.getenv("BEATS")) * BEAT_S)
  session:request_stop(false, false, ARDOUR.TransportRequestSource.TRS_UI)
  sleep(1)
end

local session
if job == "create" then
  session = create_session(folder, "trial", RATE)
  add_track(session, "Melody")
  add_track(session, "Band")
else
  session = load_session(folder, "trial")
  record(session)
end
session:save_state("", false, false, false, false, false)
close_session()
