openapi: 3.1.0
info:
  title: Skipcast admin API
  version: "1"
  description: >-
    Asks or tells one broker, and through it the cluster.
    Where admin.token is set, every route but the probes needs it. Without a token, the Host
    header must name loopback. A changing request from another origin's page is refused. Objects may gain properties.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: /
security:
  - bearer: []
  - basic: []
  - {}
paths:
  /health/live:
    get:
      operationId: live
      summary: Whether the process answers
      security: []
      responses:
        "200": {$ref: "#/components/responses/Health"}
  /health/ready:
    get:
      operationId: ready
      summary: Whether the broker routes messages
      security: []
      responses:
        "200": {$ref: "#/components/responses/Health"}
        "503": {$ref: "#/components/responses/Health"}
  /metrics:
    get:
      operationId: metrics
      summary: Metrics for Prometheus
      responses:
        "200":
          description: The text exposition format
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/openapi.yaml:
    get:
      operationId: description
      summary: This description
      responses:
        "200":
          description: OpenAPI
          content: {application/yaml: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/cluster:
    get:
      operationId: cluster
      summary: The cluster as this broker sees it
      responses:
        "200":
          description: The cluster
          content: {application/json: {schema: {$ref: "#/components/schemas/Cluster"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/brokers:
    get:
      operationId: brokers
      summary: Each broker's version and disk use, any lost state and the latest events, found by asking every broker for up to 2 s
      responses:
        "200":
          description: What they say. While this broker rejoins, there are only its own events.
          content:
            application/json:
              schema:
                type: object
                properties:
                  brokers:
                    type: array
                    items:
                      type: object
                      properties:
                        name: {type: string}
                        version: {type: string}
                        storedBytes: {type: integer, description: Its shards and standby copies}
                        capacityBytes: {type: integer, description: What those may take}
                  silent: {type: array, items: {type: string}, description: Members that did not answer}
                  missing: {type: array, items: {type: string}, description: Brokers of the last view that a start waits for}
                  losses:
                    type: array
                    description: The latest views that went on without some shards
                    items:
                      type: object
                      properties:
                        view: {type: integer}
                        at: {type: string, format: date-time}
                        sessionShards: {type: integer}
                        retainedShards: {type: integer}
                        holders: {type: array, items: {type: string}}
                  lost:
                    type: array
                    description: The events that tell of a lost broker which has not come back
                    items: {$ref: "#/components/schemas/Event"}
                  events:
                    type: array
                    description: The last 50 that a running broker has seen, and any older ones of `lost`, oldest first
                    items: {$ref: "#/components/schemas/Event"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/broker/gone:
    post:
      operationId: declareGone
      summary: Stop waiting for a missing broker, which must really have stopped
      parameters:
        - {name: name, in: query, required: true, schema: {type: string}}
      responses:
        "200":
          description: Its name
          content: {application/json: {schema: {type: object, properties: {gone: {type: string}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/placement:
    get:
      operationId: placement
      summary: Where a topic's subscribers should connect, and why
      parameters:
        - $ref: "#/components/parameters/Topic"
      responses:
        "200":
          description: The topic's placement
          content: {application/json: {schema: {$ref: "#/components/schemas/Placement"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/overview:
    get:
      operationId: overview
      summary: Each broker's load, and the 100 largest and 100 busiest topics, found by asking every broker
      responses:
        "200":
          description: The overview
          content: {application/json: {schema: {$ref: "#/components/schemas/Overview"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/topic:
    get:
      operationId: topic
      summary: One topic's placement, its keys in the Skip Graph, and the tree that a publish from this broker takes
      parameters:
        - $ref: "#/components/parameters/Topic"
      responses:
        "200":
          description: The topic
          content:
            application/json:
              schema:
                type: object
                properties:
                  placement: {$ref: "#/components/schemas/Topic"}
                  route: {$ref: "#/components/schemas/Route"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/clients/slowest:
    get:
      operationId: slowestClients
      summary: This broker's clients with the most bytes waiting for them
      parameters:
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: The clients, slowest first
          content:
            application/json:
              schema:
                type: object
                properties:
                  clients: {type: array, items: {$ref: "#/components/schemas/SlowClient"}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/clients:
    get:
      operationId: clients
      summary: A page of this broker's sessions, ordered by client id
      parameters:
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: The page
          content:
            application/json:
              schema:
                type: object
                properties:
                  clients: {type: array, items: {$ref: "#/components/schemas/Client"}}
                  next: {type: [string, "null"], description: Null on the last page}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/client:
    get:
      operationId: client
      summary: One of this broker's sessions
      parameters:
        - $ref: "#/components/parameters/ClientId"
      responses:
        "200":
          description: The session
          content: {application/json: {schema: {$ref: "#/components/schemas/Client"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/client/disconnect:
    post:
      operationId: disconnect
      summary: End a client's connection, and keep its session if that is persistent
      parameters:
        - $ref: "#/components/parameters/ClientId"
      responses:
        "200":
          description: The client's id
          content: {application/json: {schema: {type: object, properties: {disconnected: {type: string}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions:
    get:
      operationId: sessions
      summary: A page of the whole cluster's sessions, with the most queued bytes first, and then by client id
      description: A session whose queue changes between two pages may be on both, or on neither.
      parameters:
        - {name: user, in: query, description: Empty for anonymous clients, schema: {type: string}}
        - {name: prefix, in: query, description: How the client id starts, schema: {type: string}}
        - {name: state, in: query, schema: {enum: [any, connected, offline], default: any}}
        - {name: kind, in: query, schema: {enum: [persistent, all], default: persistent}}
        - {name: minQueuedBytes, in: query, schema: {type: integer, minimum: 0, default: 0}}
        - {name: minDropped, in: query, description: By its present connection, schema: {type: integer, minimum: 0, default: 0}}
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: The page
          content:
            application/json:
              schema:
                type: object
                properties:
                  sessions: {type: array, items: {$ref: "#/components/schemas/Session"}}
                  matched: {type: integer, description: On all pages together}
                  next: {type: [string, "null"], description: Null on the last page}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session:
    get:
      operationId: session
      summary: One session, on whichever broker it is
      parameters:
        - $ref: "#/components/parameters/ClientId"
      responses:
        "200":
          description: The session
          content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteSession
      summary: End a session, with its connection, its subscriptions and its backlog
      parameters:
        - $ref: "#/components/parameters/ClientId"
      responses:
        "200":
          description: The client's id, once the deletion is stored
          content: {application/json: {schema: {type: object, properties: {deleted: {type: string}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session/disconnect:
    post:
      operationId: disconnectSession
      summary: End a client's connection on whichever broker it is, and keep its session if that is persistent
      parameters:
        - $ref: "#/components/parameters/ClientId"
      responses:
        "200":
          description: The client's id
          content: {application/json: {schema: {type: object, properties: {disconnected: {type: string}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session/follow:
    post:
      operationId: follow
      summary: Have every broker record a client's events for the next 10 s, and give those since the previous answer
      parameters:
        - $ref: "#/components/parameters/ClientId"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: The events, oldest first. Without `after` there are none yet.
          content:
            application/json:
              schema:
                type: object
                properties:
                  events:
                    type: array
                    items:
                      type: object
                      properties:
                        at: {type: string, format: date-time}
                        broker: {type: string}
                        kind: {enum: [in, out, refused, dropped, closed]}
                        text: {type: string, description: "For people, so its wording may change"}
                  missed: {type: integer, description: Events that were overwritten before they were read}
                  next: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/retained:
    get:
      operationId: retained
      summary: A page of the cluster's retained messages, ordered by topic
      parameters:
        - {name: filter, in: query, schema: {type: string, default: "#"}}
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: The page, which may be short or empty without being the last
          content:
            application/json:
              schema:
                type: object
                properties:
                  retained:
                    type: array
                    items:
                      type: object
                      properties:
                        topic: {type: string}
                        qos: {type: integer}
                        bytes: {type: integer, description: Of the payload}
                        expiresAt: {type: [string, "null"], format: date-time}
                  next: {type: [string, "null"], description: Null on the last page}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteRetained
      summary: Delete a page of retained messages. Subscribers are sent nothing.
      parameters:
        - {name: filter, in: query, required: true, schema: {type: string}}
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: How many were deleted. Repeat the request with `after` until `next` is null.
          content:
            application/json:
              schema: {type: object, properties: {deleted: {type: integer}, next: {type: [string, "null"]}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/retained/message:
    get:
      operationId: retainedMessage
      summary: One topic's retained message
      parameters:
        - $ref: "#/components/parameters/Topic"
      responses:
        "200":
          description: The message
          content:
            application/json:
              schema:
                type: object
                properties:
                  topic: {type: string}
                  qos: {type: integer}
                  bytes: {type: integer}
                  expiresAt: {type: [string, "null"], format: date-time}
                  encoding: {enum: [utf-8, base64]}
                  payload: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/backup:
    get:
      operationId: backup
      summary: The cluster's persistent sessions, their backlogs and its retained messages, as a stream
      responses:
        "200":
          description: The file. If the backup fails half way, the connection closes before the last chunk.
          content: {application/octet-stream: {}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/restore/check:
    post:
      operationId: checkBackup
      summary: Read all of a backup, and change nothing
      requestBody: {required: true, content: {application/octet-stream: {}}}
      responses:
        "200":
          description: The file is whole
          content:
            application/json:
              schema:
                type: object
                properties:
                  contents:
                    type: object
                    properties:
                      takenAt: {type: string, format: date-time}
                      sessions: {type: integer}
                      queuedMessages: {type: integer, description: Counted once for each session}
                      retainedMessages: {type: integer}
                      bytes: {type: integer}
                  ticket: {type: string, description: For restoring this same file}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/restore:
    post:
      operationId: restore
      summary: Add the sessions and retained messages of a backup that the cluster does not have
      description: The body needs a Content-Length. It is read as fast as it is restored, so the upload shows the progress.
      parameters:
        - {name: ticket, in: query, required: true, description: From the check of this file, schema: {type: string}}
      requestBody: {required: true, content: {application/octet-stream: {}}}
      responses:
        "200":
          description: All of it is stored
          content:
            application/json:
              schema:
                type: object
                properties:
                  takenAt: {type: string, format: date-time}
                  sessions: {$ref: "#/components/schemas/Restored"}
                  retainedMessages: {$ref: "#/components/schemas/Restored"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/drops:
    get:
      operationId: drops
      summary: The messages that this broker's subscribers did not get
      responses:
        "200":
          description: How many since the broker started, by reason
          content:
            application/json:
              schema:
                type: object
                properties:
                  dropped: {type: object, additionalProperties: {type: integer}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/replays:
    get:
      operationId: replays
      summary: This broker's subscriptions with cursors
      responses:
        "200":
          description: How many are catching up now, and the totals since the broker started
          content:
            application/json:
              schema:
                type: object
                properties:
                  catchingUp: {type: integer}
                  started: {type: integer}
                  messages: {type: integer, description: Sent from a history}
                  fellBehind: {type: integer, description: Live subscribers that had to read on from a history}
                  gaps: {type: integer}
                  refused: {type: integer, description: For any reason but a gap}
                  cacheBytes: {type: integer}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/plugins:
    get:
      operationId: plugins
      summary: How each plugin is doing
      responses:
        "200":
          description: The plugins
          content:
            application/json:
              schema:
                type: object
                properties:
                  plugins: {type: array, items: {$ref: "#/components/schemas/Plugin"}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/drain:
    get:
      operationId: drainProgress
      summary: How far a drain has come
      responses:
        "200":
          description: The broker's state, and its open connections
          content: {application/json: {schema: {$ref: "#/components/schemas/Drain"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: drain
      summary: Hand over state, move clients off, and stop
      responses:
        "202":
          description: The drain goes on, and a standalone broker exits at its end
          content: {application/json: {schema: {$ref: "#/components/schemas/Drain"}}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    basic: {type: http, scheme: basic, description: "Any user name, with the token as the password"}
  parameters:
    Topic: {name: topic, in: query, required: true, description: A topic without wildcards, schema: {type: string}}
    ClientId: {name: id, in: query, required: true, schema: {type: string}}
    After: {name: after, in: query, description: The previous page's `next`, schema: {type: string}}
    Limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
  responses:
    Health:
      description: The answer to a probe
      content: {application/json: {schema: {type: object, properties: {status: {enum: [live, ready, not ready]}}}}}
    Error:
      description: >-
        400 bad parameter, 401 bad token, 403 foreign host or origin, 404 not found, 409 not now, 422 unusable file,
        503 broker unavailable
      content: {application/json: {schema: {type: object, properties: {error: {type: string}}}}}
  schemas:
    State: {enum: [joining, ready, paused, draining, stopped]}
    Cluster:
      type: object
      properties:
        self: {type: string}
        state: {$ref: "#/components/schemas/State"}
        waitingFor: {type: string, description: "Why this broker is not ready, or empty"}
        view: {type: integer, description: The number of the current membership}
        leader: {type: [string, "null"], description: Null during an election}
        brokers:
          type: array
          items:
            type: object
            properties:
              name: {type: string}
              mqtt: {type: string}
              websocket: {type: string}
              state: {$ref: "#/components/schemas/State"}
              replicated: {type: boolean, description: Whether all that it owns has its second copy}
        election:
          type: object
          properties:
            nodes: {type: integer}
            edges: {type: integer}
            messagesSent: {type: integer, description: This broker's count in the latest run}
            graph: {type: object, additionalProperties: {type: array, items: {type: string}}}
        overlay:
          type: object
          properties:
            keys: {type: integer, description: This broker's own keys in the Skip Graph}
            links: {type: integer, description: Their links to other brokers}
    Event:
      type: object
      properties:
        view: {type: integer}
        at: {type: string, format: date-time}
        kind: {enum: [left, lost, joined, elected, evicted, declared_gone]}
        broker: {type: string}
        cause: {type: string, description: "Why it was lost or evicted, where that is known, or empty"}
    Placement:
      type: object
      properties:
        topic: {type: string}
        mode: {enum: [aggregated, distributed]}
        decidedBy: {enum: [threshold, guard, policy]}
        brokers: {type: array, items: {type: string}}
        subscribers: {type: integer}
        popularity: {type: number, description: The topic's share of all subscribers}
        threshold: {type: number, description: "The popularity from which distributing is faster, or 1 where it never is"}
    Client:
      type: object
      properties:
        clientId: {type: string}
        user: {type: string}
        address: {type: string}
        connected: {type: boolean}
        persistent: {type: boolean}
        subscriptions: {type: integer}
        queuedMessages: {type: integer}
        queuedBytes: {type: integer}
    Session:
      type: object
      properties:
        clientId: {type: string}
        user: {type: string}
        broker: {type: string}
        address: {type: string}
        connected: {type: boolean}
        persistent: {type: boolean}
        expirySeconds: {type: [integer, "null"], description: "How long it outlives its connection, or null for ever"}
        offlineSince: {type: [string, "null"], format: date-time}
        expiresAt: {type: [string, "null"], format: date-time}
        subscriptions: {type: integer}
        filters:
          type: array
          description: The first few in a list, and up to 1 MiB of them for one session
          items: {type: object, properties: {filter: {type: string}, qos: {type: integer}, options: {type: string}}}
        queuedMessages: {type: integer, description: In its backlog and in its connection}
        queuedBytes: {type: integer}
        dropped: {type: object, additionalProperties: {type: integer}, description: "By its present connection, by reason"}
    Restored:
      type: object
      properties:
        restored: {type: integer}
        kept: {type: integer, description: "Left out, since the cluster has its own with that client id or topic"}
        expired: {type: integer}
    Plugin:
      type: object
      properties:
        name: {type: string}
        failure: {type: [string, "null"], description: Why it is not running}
        details: {type: object, additionalProperties: true}
    Drain:
      type: object
      properties:
        broker: {type: string}
        state: {$ref: "#/components/schemas/State"}
        connections: {type: integer}
    SlowClient:
      type: object
      properties:
        clientId: {type: string}
        address: {type: string}
        queuedMessages: {type: integer}
        queuedBytes: {type: integer}
    Overview:
      type: object
      properties:
        leader: {type: [string, "null"]}
        electionGraph: {type: object, additionalProperties: {type: array, items: {type: string}}}
        model:
          type: object
          description: What the current plan was made from
          properties:
            planVersion: {type: integer}
            hop: {$ref: "#/components/schemas/Cost"}
            subscriber: {$ref: "#/components/schemas/Cost"}
            subscribers: {type: integer}
            unit: {type: number, description: The subscribers that one broker holds}
            threshold: {type: number}
        brokers: {type: array, items: {$ref: "#/components/schemas/Load"}}
        silent: {type: array, items: {type: string}, description: "Brokers that did not answer, and are not counted"}
        largest: {type: array, items: {$ref: "#/components/schemas/Topic"}}
        busiest: {type: array, items: {$ref: "#/components/schemas/Topic"}}
    Cost:
      type: object
      properties:
        picos: {type: integer, description: Picoseconds}
        source: {enum: [pinned, measured, assumed]}
    Load:
      type: object
      properties:
        name: {type: string}
        draining: {type: boolean}
        sessions: {type: integer}
        subscribers: {type: integer}
        pinned: {type: integer, description: Subscribers that cannot be moved}
        topics: {type: integer}
        clientsMoved: {type: integer}
        perSecond:
          type: object
          properties:
            publishes: {type: integer}
            deliveries: {type: integer}
            linkBytes: {type: integer}
        latency:
          type: object
          description: From a QoS 1 or 2 publish to its acknowledgement
          properties:
            samples: {type: integer}
            medianNanos: {type: integer}
            p99Nanos: {type: integer}
            maxNanos: {type: integer}
        dropped: {type: object, additionalProperties: {type: integer}, description: "Since it started, by reason"}
    Topic:
      type: object
      properties:
        topic: {type: string}
        subscribers: {type: integer, description: "The connected clients that are placed by it, each by one topic only"}
        popularity: {type: number}
        threshold: {type: number}
        mode: {enum: [aggregated, distributed]}
        decidedBy: {enum: [threshold, guard, policy]}
        brokers: {type: array, items: {type: string}, description: Where the plan wants its subscribers}
        seated: {type: object, additionalProperties: {type: integer}, description: "Where they are, by broker"}
        publishesPerSecond: {type: number}
        subscriptions:
          type: object
          description: All that match it. A session counts once for each of its filters that does.
          properties:
            total: {type: integer, description: The sum of the next three}
            named: {type: integer, description: Whose filter is the topic itself}
            wildcard: {type: integer}
            shared: {type: integer}
            offline: {type: integer, description: How many of them all have no client connected}
        subscribedOn: {type: object, additionalProperties: {type: integer}, description: "Where those are, by broker"}
    Route:
      type: [object, "null"]
      description: Null if the lookup did not finish in time
      properties:
        keys:
          type: array
          items:
            type: object
            properties:
              kind: {enum: [subscriber, publisher]}
              filter: {type: string}
              owner: {type: string}
        tree:
          type: array
          items:
            type: object
            properties:
              from: {type: string}
              to: {type: string}
              depth: {type: integer}
        lookupHops: {type: integer}
        truncated: {type: boolean, description: Whether there were too many keys to fetch}
