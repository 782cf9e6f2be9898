# SELECT name, total FROM customers JOIN orders ON id = customer WHERE country = 'NO' AND total > 100
regraft: 1
dialect: query
nodes:
  - id: customers
    op: Scan
    attributes: {table: customers, columns: &of_customers [id, name, country]}
  - id: orders
    op: Scan
    attributes: {table: orders, columns: &of_orders [customer, total, placed]}
  - id: joined
    op: Join
    inputs: [customers, orders]
    attributes: {keys: [id, customer], from_left: *of_customers, from_right: *of_orders}
  - {id: local, op: Filter, inputs: [joined], attributes: {column: country, test: "= 'NO'"}}
  - {id: large, op: Filter, inputs: [local], attributes: {column: total, test: "> 100"}}
  - {id: report, op: Project, inputs: [large], attributes: {columns: [name, total]}}
outputs: [report]
