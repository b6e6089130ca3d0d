openapi: 3.0.3
info: { title: Shop, version: "1" }
servers: [{ url: /api }]
paths:
  /orders:
    get:
      operationId: listOrders
      summary: List orders
      parameters:
        - { name: status, in: query, schema: { type: string, enum: [open, shipped] } }
        - { name: account, in: query, schema: { type: string } }
      responses: { "200": { description: The orders } }
    post:
      operationId: createOrder
      summary: Place an order
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [item]
              properties: { item: { type: string }, quantity: { type: integer } }
      responses: { "201": { description: The order } }
  /orders/{id}:
    parameters: [{ name: id, in: path, required: true, schema: { type: integer, format: int64 } }]
    get:
      operationId: getOrder
      summary: Get an order
      responses: { "200": { description: The order } }
    delete:
      operationId: deleteOrder
      summary: Cancel an order
      responses: { "204": { description: Cancelled } }
