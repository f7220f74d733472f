// Entry point for a Strips table. Game rules are implemented only on the server.
import "./board.js";
import "./chips.js";
import "./rule_editor.js";
import "./keys.js";
import "./animations.js";
import "./notebook.js";
import "./watch.js";
