// The shop when all is well. Its customers, card and tokens are made up.
import type { Level } from "../query/records.ts";
import type { Random } from "./random.ts";

export type ServiceName = "gateway" | "catalog" | "cart" | "checkout" | "inventory" | "payment" | "mailer";

export interface Line {
  readonly level: Level;
  text(random: Random): string;
  readonly exception?: string;
}

/** A way for a request to go wrong, and the share of requests that do. */
export interface Failure extends Omit<Line, "level"> {
  readonly share: number;
  readonly status: number;
}

interface Service {
  readonly version: string;
  readonly hosts: readonly string[];
  readonly memoryMiB: number;
  /** Everyday errors, which come and go. */
  readonly noise?: Failure;
}

export interface Endpoint {
  readonly service: ServiceName;
  readonly name: string;
  /** The median time of its own work. */
  readonly workMs: number;
  /** Made in order, up to the first that fails. */
  readonly calls?: readonly Endpoint[];
  /** Takes a queued message after a success. The sender never learns what became of it. */
  readonly consumer?: Endpoint;
  /** Logged on success. */
  readonly says?: Line;
}

export const customer = (random: Random) => `customer${random.between(100, 140)}@example.com`;
export const order = (random: Random) => `order ${random.between(100_000, 999_999)}`;
export const sku = (random: Random) => `SKU-${random.between(1000, 1400)}`;

export const SERVICES: Readonly<Record<ServiceName, Service>> = {
  gateway: {
    version: "5.12.0",
    hosts: ["node-1", "node-2"],
    memoryMiB: 180,
    noise: {
      share: 0.006,
      status: 401,
      text: (random) => `Session expired, request had Authorization: Bearer ${random.hex(40)}`,
    },
  },
  catalog: {
    version: "3.4.2",
    hosts: ["node-1", "node-3"],
    memoryMiB: 420,
    noise: { share: 0.012, status: 500, text: (random) => `Thumbnail for ${sku(random)} could not be rendered` },
  },
  cart: {
    version: "1.9.7",
    hosts: ["node-2", "node-4"],
    memoryMiB: 240,
    noise: { share: 0.006, status: 409, text: (random) => `Cart ${random.hex(8)} was changed by another request` },
  },
  checkout: { version: "4.1.0", hosts: ["node-1", "node-4"], memoryMiB: 380 },
  inventory: { version: "2.0.5", hosts: ["node-2", "node-3"], memoryMiB: 510 },
  payment: {
    version: "2.3.1",
    hosts: ["node-3", "node-4"],
    memoryMiB: 640,
    noise: { share: 0.015, status: 402, text: () => "Card 4111 1111 1111 1111 was declined by its issuer" },
  },
  mailer: { version: "0.8.3", hosts: ["node-2"], memoryMiB: 130 },
};

const info = (text: Line["text"]): Line => ({ level: "info", text });

const stock: Endpoint = { service: "inventory", name: "GET /stock", workMs: 9 };
const product: Endpoint = { service: "catalog", name: "GET /products", workMs: 18, calls: [stock] };
const addItem: Endpoint = { service: "cart", name: "POST /items", workMs: 7 };
const readCart: Endpoint = { service: "cart", name: "GET /items", workMs: 5 };
const reserve: Endpoint = { service: "inventory", name: "POST /reservations", workMs: 16 };
const charge: Endpoint = {
  service: "payment",
  name: "POST /charges",
  workMs: 110,
  says: info((random) => `Charged ${random.between(5, 300)}.00 EUR for ${order(random)}`),
};
const receipt: Endpoint = {
  service: "mailer",
  name: "process receipts",
  workMs: 45,
  says: info((random) => `Sent the receipt for ${order(random)} to ${customer(random)}`),
};
const placeOrder: Endpoint = {
  service: "checkout",
  name: "POST /orders",
  workMs: 22,
  calls: [readCart, reserve, charge],
  consumer: receipt,
};

const route = (name: string, target: Endpoint): Endpoint => ({ service: "gateway", name, workMs: 3, calls: [target] });

/** What customers ask for, and how often in a minute. */
export const TRAFFIC = [
  { endpoint: route("GET /api/products", product), perMinute: 17 },
  { endpoint: route("POST /api/cart", addItem), perMinute: 8 },
  { endpoint: route("POST /api/checkout", placeOrder), perMinute: 18 },
] as const;
