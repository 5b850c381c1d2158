/** What `#websocket` stands for outside Node, where it is the package `ws`. */
export default globalThis.WebSocket;
