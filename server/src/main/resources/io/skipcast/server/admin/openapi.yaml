openapi: 3.1.0
info:
  title: Skipcast admin API
  version: "1"
  description: >-
    Asks or tells one broker. Where admin.token is set, every route but the probes needs it. Without a token, the Host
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
        - {name: after, in: query, description: The previous page's `next`, schema: {type: string}}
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
    Limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
  responses:
    Health:
      description: The answer to a probe
      content: {application/json: {schema: {type: object, properties: {status: {enum: [live, ready, not ready]}}}}}
    Error:
      description: 400 bad parameter, 401 bad token, 403 foreign host or origin, 404 not found, 503 broker unavailable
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
    Topic:
      type: object
      properties:
        topic: {type: string}
        subscribers: {type: integer}
        popularity: {type: number}
        threshold: {type: number}
        mode: {enum: [aggregated, distributed]}
        decidedBy: {enum: [threshold, guard, policy]}
        brokers: {type: array, items: {type: string}, description: Where the plan wants its subscribers}
        seated: {type: object, additionalProperties: {type: integer}, description: "Where they are, by broker"}
        publishesPerSecond: {type: number}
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
