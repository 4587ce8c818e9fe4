// The parts of the service's replies that the page reads. See docs/openapi.yaml.

/** In the order of `Overview.resources`. */
export type Vector = number[];

export interface PartitionList {
  name: string;
  partitions: Partition[];
}

export interface Partition {
  partition: string;
  subClusters: string[];
  short: Record<string, number>;
  shortQueues: number;
}

export interface Overview {
  name: string;
  partition?: string;
  fairness: string;
  resources: string[];
  subClusters: SubCluster[];
  queues: Queue[];
  unroutableWork?: UnroutableWork[];
  warnings: string[];
}

export interface UnroutableWork {
  queue: string;
  subCluster: string;
  want: Record<string, number>;
  reason: string;
}

export interface SubCluster {
  id: string;
  capacity: Vector;
  frozen: boolean;
  draining: boolean;
  shareable?: true;
}

export interface Queue {
  path: string;
  name: string;
  parent: number | null;
  guaranteed: Vector;
  max: Vector;
  used: Vector;
  pending: Vector;
  ideal: Vector;
  preempt: Vector;
  unpreemptable: Vector;
  short: Vector;
  unlabelled?: Vector;
  absent?: true;
  defaultLabels?: { partition: string; subClusters: number[] }[];
  cells: Cell[];
}

export interface Cell {
  subCluster: number;
  used: Vector;
  pending: Vector;
  ideal: Vector;
  unlabelled?: Vector;
}

export interface QueueReply {
  weights: Record<string, number> | null;
  unroutable?: string;
  summaries: Summary[];
  present: Present;
}

export interface Present {
  heading: string;
  nothing?: string;
  causes: { title: string; advice: string; places: { subCluster: string; text: string; lists: AmountList[] }[] }[];
}

export interface Summary {
  resource: string;
  heading: string;
  shares?: string;
  otherResources?: string;
  holder?: { text: string; queue: string };
  nothing?: string;
  steps: { gained: string; text: string; lenders?: AmountList; splits?: AmountList[] }[];
  followsMemory?: string;
  unlabelled?: string;
  alone: string;
  stopsHeading: string;
  stops: { text: string; sharers?: AmountList }[];
}

export interface AmountList {
  caption: string;
  entries: { queue: string; amount: string }[];
}

export interface Health {
  subClusters: SubClusterHealth[];
  solveError?: string;
  reloadError?: string;
  audit?: { ageSeconds: number; findings: Finding[] };
  apply?: { ageSeconds: number; outcome: string; message: string };
}

export interface SubClusterHealth {
  id: string;
  state: "waiting" | "fresh" | "stale" | "down";
  ageSeconds?: number;
  error?: string;
  weightFactor: number;
  polls: number;
  failedPolls: number;
  health: { amLaunchDelayMs?: number; amRegisterDelayMs?: number; eventBacklog?: number };
  findings: Finding[];
}

export interface Finding {
  severity: "note" | "warning" | "error";
  subCluster?: string;
  queue?: string;
  resource?: string;
  message: string;
}

export interface Changes {
  unroutableWork: UnroutableWork[];
  warnings: string[];
  comparison: { queues: { path: string; status: string; changes: Change[] }[] };
}

export interface Change {
  subCluster?: string;
  resource: string;
  quantity: string;
  before: number;
  after: number;
}

/** What `fedq report` puts in the page. */
export interface EmbeddedReport {
  overview: Overview;
  list: PartitionList;
  queuesPerBatch: number;
  /** Each is a `(QueueReply | null)[]`, as base64 of zlib. */
  batches: string[];
  /** The partitions beside the top level, in the order of `list`. Their overviews are packed too. */
  others: { overview: string; batches: string[] }[];
}

/** What the program puts in every page. See unit_table.h. */
export interface UnitTable {
  memoryResource: string;
  memoryUnits: string[];
  memoryUnitStep: number;
  mostDecimals: number;
  fewerDecimalsFrom: number;
}
