// Draws the report.

import { showAnswer, showFreezes, showNotes } from "./answer.js";
import { showCost } from "./cost.js";
import { startDetail } from "./detail.js";
import { showDetection } from "./detection.js";
import { byId, printable } from "./dom.js";
import { showHeat } from "./heat.js";
import { showRanking } from "./ranking.js";
import { report } from "./report.js";
import { showSurvivors } from "./survivors.js";
import { startView } from "./theme.js";

document.title = `${printable(report.project)}: killrate report`;
startView();
byId("plain").remove();
byId("report").hidden = false;
showAnswer();
showDetection();
showRanking();
showCost();
showHeat();
showSurvivors();
showFreezes();
showNotes();
startDetail();
