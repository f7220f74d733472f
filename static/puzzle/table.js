// Entry point for the puzzle page. Game rules are implemented only on the server.
import "./countdown.js";
import "./guess.js";
import "./keys.js";
