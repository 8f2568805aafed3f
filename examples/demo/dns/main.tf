# Run by the plain engine, with tfledger only as its backend.

variable "shop_state" {}

data "terraform_remote_state" "shop" {
  backend = "http"
  config  = { address = var.shop_state }
}

resource "terraform_data" "record" {
  for_each = toset(["shop.example.com", "www.example.com"])
  input    = { name = each.key, target = data.terraform_remote_state.shop.outputs.balancer }
}

resource "terraform_data" "error_page" {
  for_each = { "<b>503</b>" = "<img src=x onerror=alert(1)><h1>Back soon</h1>" }
  input    = each.value
}
