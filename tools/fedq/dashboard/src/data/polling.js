// Keeps the page's knowledge of the service current.
import { errorText } from "../widgets/dom.js";
import { Fleet } from "./fleet.js";
import { Refusal } from "./service.js";
import { isListed, NOTHING_KNOWN, withPick } from "./status.js";
import { askForToken, keptToken } from "./token.js";
/** @import { Service } from "./service.js" */
/** @import { Status } from "./status.js" */

const POLL_PAUSE_MS = 2000;

/**
 * @param {Service} service
 * @param {Status} known
 * @returns {Promise<Status>}
 */
async function poll(service, known) {
  const { pick, fleet } = known;
  let status = { ...known, health: await service.health(), unavailable: "", silence: null };
  try {
    const { name, partitions } = await service.partitions();
    status = { ...status, name, partitions };
    const overview = await service.overview(pick);
    return { ...status, fleet: fleet?.overview === overview ? fleet : new Fleet(overview, pick) };
  } catch (error) {
    if (!(error instanceof Refusal && [404, 503].includes(error.status))) throw error;
    if (error.status === 404 && pick) {
      return { ...status, fleet: null, unavailable: `The partition ${pick} is not there. It is shown if it appears.` };
    }
    return { ...status, fleet: isListed(status.partitions, pick) ? fleet : null, unavailable: error.message };
  }
}

export class Poller {
  #service;
  #pick = "";
  #endPause = () => {};

  /** @param {Service} service */
  constructor(service) {
    this.#service = service;
  }

  /**
   * Turns to another partition at once.
   * @param {string} pick
   */
  pick(pick) {
    this.#pick = pick;
    this.#endPause();
  }

  /** @param {(status: Status) => void} show */
  async runForever(show) {
    const service = this.#service;
    let status = NOTHING_KNOWN;
    let lastHeard = null;
    service.token = keptToken();
    for (;;) {
      status = withPick(status, this.#pick);
      try {
        status = await poll(service, status);
        lastHeard = new Date();
      } catch (error) {
        const needsToken = error instanceof Refusal && error.status === 401;
        status = { ...status, silence: { cause: errorText(error), lastHeard } };
        if (needsToken) {
          if (lastHeard) show(status);
          service.token = await askForToken(service.token !== "");
          continue;
        }
      }
      show(status);
      if (status.pick === this.#pick) await this.#pause();
    }
  }

  /** @returns {Promise<void>} */
  #pause() {
    return new Promise((resolve) => {
      this.#endPause = resolve;
      setTimeout(resolve, POLL_PAUSE_MS);
    });
  }
}
