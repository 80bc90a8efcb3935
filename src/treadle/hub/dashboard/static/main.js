import "./actions.js";
import "./board.js";
import "./dialogs.js";
import "./live.js";
import "./log.js";
