import { Dashboard } from "./dashboard.js";
import { EmbeddedSource } from "./data/embedded_source.js";
import { Poller } from "./data/polling.js";
import { Service } from "./data/service.js";
import { byId } from "./widgets/dom.js";
/** @import { EmbeddedReport } from "./data/replies.js" */

/** @type {EmbeddedReport | null} */
const embeddedReport = JSON.parse(byId("report").textContent);

if (embeddedReport) {
  const source = new EmbeddedSource(embeddedReport);
  const dashboard = new Dashboard(source, (pick) => void source.status(pick).then((status) => dashboard.show(status)));
} else {
  const service = new Service();
  const poller = new Poller(service);
  const dashboard = new Dashboard(service, (pick) => poller.pick(pick));
  void poller.runForever((status) => dashboard.show(status));
}
