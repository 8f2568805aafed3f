# A small shop on a REST API that the demo serves on loopback.
# The demo adds providers.tf, which names the API's address.

variable "replicas" {
  default = 2
}

variable "password_generation" {
  default = 1
}

variable "queues" {
  type    = set(string)
  default = []
}

resource "restapi_object" "network" {
  path = "/networks"
  data = jsonencode({ id = "net-main", cidr = "10.20.0.0/16" })
}

resource "restapi_object" "firewall" {
  path = "/firewalls"
  data = jsonencode({ id = "fw-edge", network = restapi_object.network.id, open_ports = [443] })
}

resource "random_password" "database" {
  length  = 24
  special = false
  keepers = { generation = var.password_generation }
}

resource "restapi_object" "database" {
  path                    = "/databases"
  ignore_server_additions = true
  data                    = jsonencode({ id = "db-orders", network = restapi_object.network.id, size_gb = 100 })
}

resource "restapi_object" "login" {
  path       = "/logins"
  data       = jsonencode({ id = "app", password = random_password.database.result })
  depends_on = [restapi_object.database]
}

resource "restapi_object" "standby" {
  provider = restapi.eu
  path     = "/databases"
  data     = jsonencode({ id = "db-orders-eu", follows = restapi_object.database.id })
}

resource "restapi_object" "queue" {
  for_each = var.queues
  path     = "/queues"
  data     = jsonencode({ id = "queue-${each.key}", network = restapi_object.network.id })
}

module "web" {
  source   = "./modules/service"
  name     = "web"
  replicas = var.replicas
  database = restapi_object.database.id
}

output "balancer" {
  value = module.web.balancer
}
