# Runs the cells that r.py has put into a folder, and leaves there how that ended.
# All of it is local, because many programs begin by emptying the global environment.
local({
  folder <- commandArgs(TRUE)[1]
  # The functions below keep using the originals, after the code has been given others.
  file <- base::file
  file.exists <- base::file.exists
  setwd <- base::setwd

  read <- function(name) {
    stream <- file(file.path(folder, name), "r")
    on.exit(close(stream))
    readLines(stream, encoding = "UTF-8")
  }
  write <- function(path, lines, mode = "w") {
    stream <- file(path, mode)
    on.exit(close(stream))
    writeLines(enc2utf8(as.character(lines)), stream, useBytes = TRUE)
  }
  report <- function(name, ...) write(file.path(folder, name), c(...), "a")
  read_pairs <- function(name) {
    pairs <- matrix(read(name), nrow = 2)
    structure(pairs[2, ], names = pairs[1, ])
  }
  settings <- structure(as.list(read("settings")), names = c("path", "seed", "place", "scratch"))
  data <- read_pairs("data")
  own <- read_pairs("own")
  home <- getwd()
  moved <- character()

  # Paths from the team's own computer, by the rules of paths.py.
  absolute <- function(path) {
    path <- path.expand(chartr("\\", "/", path))
    if (!grepl("^(/|[A-Za-z]:)", path)) path <- file.path(getwd(), path)
    while ((shorter <- sub("/[^/]+/\\.\\./", "/", gsub("/\\./", "/", path))) != path) path <- shorter
    path
  }
  is_inside <- function(path) startsWith(paste0(path, "/"), paste0(settings$scratch, "/"))
  is_users <- function(path) {
    is.character(path) && length(path) == 1 && !is.na(path) && !grepl("^(stdin|clipboard|)$|\n|://", path) &&
      !any(startsWith(absolute(path), c(R.home(), .libPaths(), "/dev/", "/proc/", "/etc/", "/usr/")))
  }
  to_probe <- function(path) {
    if (!is_users(path)) return(path)
    full <- absolute(path)
    if (full %in% names(moved)) return(moved[[full]])
    if (is_inside(full) && file.exists(full)) return(if (file.exists(path)) path else full)
    name <- tolower(basename(full))
    found <- c(data[c(name, sub(" ?\\(\\d\\)(\\.\\w+)$", "\\1", name))], if (!file.exists(path)) own[name], path)
    found[!is.na(found)][[1]]
  }
  to_read <- function(path) {
    found <- to_probe(path)
    if (!identical(found, path) && !found %in% moved) report("redirected", substr(path, 1, 200))
    found
  }
  to_write <- function(path) {
    if (!is_users(path)) return(path)
    full <- absolute(path)
    if (!is_inside(full)) return(moved[full] <<- file.path(home, basename(full)))
    dir.create(dirname(full), showWarnings = FALSE, recursive = TRUE)
    full
  }
  to_open <- function(path, mode) {
    if (grepl("[wa]", mode)) return(to_write(path))
    # A connection without a mode can still be opened for either.
    if (mode == "" && is_users(path) && !file.exists(to_probe(path))) to_write(path) else to_read(path)
  }
  to_enter <- function(path) {
    # The folder is often asked of RStudio, which is not here.
    full <- tryCatch(absolute(path), error = function(error) home)
    if (is_inside(full) && dir.exists(full)) full else home
  }

  replace <- function(package, name, value) {
    attached <- intersect(paste0("package:", package), search())
    for (place in c(asNamespace(package), lapply(attached, as.environment))) {
      unlockBinding(name, place)
      assign(name, value, place)
    }
  }
  # Makes a function begin by passing the first of `arguments` through `rule`.
  reroute <- function(package, names, rule, arguments = "file") {
    symbols <- lapply(arguments, as.name)
    for (name in names) {
      changed <- get(name, asNamespace(package))
      body(changed) <- call("{", call("<-", symbols[[1]], as.call(c(rule, symbols))), body(changed))
      replace(package, name, changed)
    }
  }
  reroute("base", c("file", "gzfile"), to_open, c("description", "open"))
  reroute("base", "setwd", to_enter, "dir")
  replace("base", "file.exists", function(...) file.exists(vapply(c(...), to_probe, "", USE.NAMES = FALSE)))
  # These two open files from C.
  setHook(packageEvent("readr", "onLoad"), function(...) {
    reroute("readr", c("read_csv", "read_csv2", "read_tsv", "read_delim"), to_read)
    reroute("readr", c("write_csv", "write_csv2", "write_tsv", "write_delim"), to_write)
  })
  setHook(packageEvent("data.table", "onLoad"), function(...) {
    reroute("data.table", "fread", to_read, "input")
    reroute("data.table", "fwrite", to_write)
  })
  replace("utils", "install.packages", function(...) invisible(report("skipped", deparse(sys.call())[1])))
  replace("utils", "View", function(...) invisible())
  replace("base", "commandArgs", function(trailingOnly = FALSE) {
    if (trailingOnly) character() else c("R", paste0("--file=", basename(settings$path)))
  })
  options(device = function(...) grDevices::pdf(NULL), warn = 1)

  # `require` does not stop for a missing package. The code then fails later, at one of its functions.
  lacking <- ""
  try_package <- base::require
  replace("base", "require", function(...) {
    call <- match.call(try_package)
    call[[1]] <- try_package
    found <- eval.parent(call)
    if (!found) lacking <<- paste(if (isTRUE(call$character.only)) eval.parent(call$package) else call$package)
    invisible(found)
  })

  set.seed(as.integer(settings$seed))
  first_state <- globalenv()$.Random.seed
  reg.finalizer(globalenv(), onexit = TRUE, function(...) {
    state <- globalenv()$.Random.seed
    if (!identical(state, first_state)) report("draws", state)
  })

  run_cell <- function(number) {
    label <- if (number == "0") settings$path else paste0(settings$path, ", cell ", number)
    write(settings$place, label)
    line <- 0
    failure <- tryCatch(error = identity, {
      code <- parse(text = read(paste0("cell-", number)), srcfile = srcfile(label), encoding = "UTF-8")
      for (position in seq_along(code)) {
        line <- attr(code, "srcref")[[position]][1]
        # Every R Markdown file sets how it is to be printed, which needs no knitr here.
        if (startsWith(deparse(code[[position]])[1], "knitr::opts_")) next
        result <- withVisible(eval(code[[position]], globalenv()))
        if (result$visible) print(result$value)
      }
    })
    if (is.null(failure)) return()
    said <- conditionMessage(failure)
    message("Error in ", label, ": ", said)
    if (number %in% read("tolerated")) return()
    if (!line) line <- c(regmatches(said, regexec(":(\\d+):\\d+: ", said))[[1]][-1], 1)[1]
    package <- if (inherits(failure, "packageNotFoundError")) failure$package
    if (is.null(package)) package <- if (startsWith(said, "could not find function")) lacking else ""
    report("failure", paste0(label, if (number == "0") ":" else ", line ", line), line, package, said)
    quit(status = 1)
  }
  for (number in read("cells")) run_cell(number)
}, new.env(parent = baseenv()))
