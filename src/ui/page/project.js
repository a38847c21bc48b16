// What the server says of itself, once.

import { call } from "./server.js";

export const project = await call("project");
