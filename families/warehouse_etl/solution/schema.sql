CREATE TABLE dim_date (
  date_key      INTEGER PRIMARY KEY,
  day           TEXT NOT NULL UNIQUE,
  month         TEXT,
  weekday       INTEGER,
  fiscal_period INTEGER
);

CREATE TABLE dim_customer (
  customer_key INTEGER PRIMARY KEY,
  customer_id  TEXT NOT NULL UNIQUE,
  name         TEXT,
  email        TEXT,
  segment      TEXT
);

CREATE TABLE dim_product (
  product_key  INTEGER PRIMARY KEY,
  sku          TEXT NOT NULL UNIQUE,
  name         TEXT,
  category     TEXT,
  margin_cents INTEGER
);

CREATE TABLE fact_sales (
  sale_id      TEXT PRIMARY KEY,
  date_key     INTEGER REFERENCES dim_date (date_key),
  customer_key INTEGER REFERENCES dim_customer (customer_key),
  product_key  INTEGER REFERENCES dim_product (product_key),
  sold_at      TEXT,
  quantity     INTEGER,
  unit_cents   INTEGER,
  net_cents    INTEGER
);

CREATE TABLE agg_month_category (
  month     TEXT,
  category  TEXT,
  units     INTEGER,
  net_cents INTEGER,
  PRIMARY KEY (month, category)
);

CREATE TABLE agg_customer (
  customer_key INTEGER PRIMARY KEY REFERENCES dim_customer (customer_key),
  sales        INTEGER,
  net_cents    INTEGER
);
