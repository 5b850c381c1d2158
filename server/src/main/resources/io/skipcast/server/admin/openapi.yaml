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
