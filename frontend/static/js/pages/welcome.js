// An open link makes a new person at each Begin, so a browser that was here before is offered its own link.
import { kept } from "../annotate/shelf.js";
import { pageData, part } from "../lib/dom.js";

for (const [, home] of kept(`came by ${pageData("open-token")}`)) {
  part(document, "resume", HTMLAnchorElement).href = home;
  part(document, "returning").hidden = false;
}
