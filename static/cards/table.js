// Entry point for a Cards table.
import "./chips.js";
import "./preview.js";
import "./felt.js";
import "./chat.js";
