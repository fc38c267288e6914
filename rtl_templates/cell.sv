{% match cell -%}
{% when Cell::Join -%} {% include "cells/join.sv" -%}
{% when Cell::Fork -%} {% include "cells/fork.sv" -%}
{% when Cell::LazyFork -%} {% include "cells/lazy_fork.sv" -%}
{% when Cell::Branch -%} {% include "cells/branch.sv" -%}
{% when Cell::Mux -%} {% include "cells/mux.sv" -%}
{% when Cell::Merge -%} {% include "cells/merge.sv" -%}
{% when Cell::Seq -%} {% include "cells/seq.sv" -%}
{% when Cell::Pipe -%} {% include "cells/pipe.sv" -%}
{% when Cell::Queue -%} {% include "cells/queue.sv" -%}
{% when Cell::Fifo -%} {% include "cells/fifo.sv" -%}
{% when Cell::LoadPort -%} {% include "cells/load_port.sv" -%}
{% when Cell::StorePort -%} {% include "cells/store_port.sv" -%}
{% when Cell::Divider -%} {% include "cells/divider.sv" -%}
{% when Cell::Arbiter -%} {% include "cells/arbiter.sv" -%}
{% when Cell::RamAccess -%} {% include "cells/ram_access.sv" -%}
{% when Cell::Protocol -%} {% include "cells/protocol.sv" -%}
{% endmatch %}

